package bitcode

import (
	"sync"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

var internal = ir.Internal(access.Key{})

// A file is what the skeleton scan learns about the source. It is the module's lazy source.
// Once the scan has ended, nothing in it changes but the tables of metadata.
type file struct {
	module        *ir.Module
	data          []byte
	producer      string
	abbreviations [32][]abbreviation // by the number of the block

	types         []typeEntry
	typedPointers bool
	attributes    []*ir.AttributeList
	values        []*ir.Value // the globals, and then the module's constants
	extents       []extent    // of values
	kinds         []attachmentKind
	bundleTags    []string
	scopeNames    []string
	nodes         nodeTable
	definitions   []definition                             // in the order of their places
	addresses     map[*ir.Function]map[uint64]*ir.Constant // by block number
	loaders       sync.Pool                                // of *nodeLoader
	serials       atomic.Uint32                            // how many the tables of metadata have taken

	indexing         sync.Once
	firstDefinitions []int32 // set by indexing: for each stretch of the file, the first that may reach into it
}

// A definition locates a function's body.
type definition struct {
	function *ir.Function
	body     scope
	head     []abbreviation // those in force at the first instruction
	metadata scope          // zero if the function has no metadata of its own

	indexing sync.Once
	nodes    *nodeTable // set by indexing
	fault    error      // of indexing

	// Once a decoder has passed over the instructions, this is where the attachments are, or the body's end if there are none.
	attachments atomic.Uint64

	locating  sync.Mutex
	locations map[location]*ir.Metadata
}

// NewBodyDecoder is part of the module's lazy source.
func (f *file) NewBodyDecoder() func(key int, body *ir.Body) error {
	d := &bodyDecoder{valueReader: valueReader{stream: stream{file: f}, shared: f.values}, side: stream{file: f}}
	return d.decodeBody
}
