package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/edsrzf/mmap-go"
	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe/internal/support/hugepages"
)

// standardStream is the path of standard input or output.
const standardStream = "-"

// input is a file's content, which is read-only and lasts as long as the process.
type input struct {
	path string
	// name is what errors call it.
	name string
	data []byte
	info fs.FileInfo
	// mapped says that data is the file itself, and not a copy.
	mapped bool
}

// soleInput reads the one file that cmd names, or else standard input.
func soleInput(cmd *cli.Command) (*input, error) {
	if cmd.NArg() > 1 {
		return nil, fmt.Errorf("`%s` takes one input file, but was given %q", cmd.FullName(), cmd.Args().Slice())
	}
	return readInput(cmp.Or(cmd.Args().First(), standardStream))
}

func readInput(path string) (*input, error) {
	in, file := &input{path: path, name: "<stdin>"}, os.Stdin
	var err error
	if path != standardStream {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
		in.name = path
	}
	if in.info, err = file.Stat(); err != nil {
		return nil, err
	}
	const worthMapping = 64 << 10
	if file != os.Stdin && in.info.Mode().IsRegular() && in.info.Size() >= worthMapping {
		if in.data, err = mmap.Map(file, mmap.RDONLY, 0); err == nil {
			in.mapped = true
			keepReleasing(in.data)
			hugepages.ExpectInput(in.info.Size())
			return in, nil
		}
	}
	content := bytes.NewBuffer(make([]byte, 0, min(in.info.Size(), worthMapping)+bytes.MinRead))
	_, err = content.ReadFrom(file)
	in.data = content.Bytes()
	return in, err
}

// writeOutput sends what write writes to path. An ordinary file is replaced only if write succeeds, and
// never if it is one of the inputs. The writer has no buffer.
func writeOutput(path string, write func(io.Writer) error, inputs ...*input) error {
	return writeWithMode(path, 0o666, write, inputs...)
}

// writeWithMode is writeOutput for a file that gets those permissions, less the umask, if it is new or is to be run.
func writeWithMode(path string, mode fs.FileMode, write func(io.Writer) error, inputs ...*input) error {
	if path == standardStream {
		return write(os.Stdout)
	}
	if err := checkSpares(path, inputs); err != nil {
		return err
	}
	switch path { // opening these again would empty a file that the shell is adding to
	case "/dev/stdout":
		return write(os.Stdout)
	case "/dev/stderr":
		return write(os.Stderr)
	}
	out := &output{path: path, mode: mode, inputs: inputs}
	if old, err := os.Stat(path); err == nil {
		out.old, out.inPlace = old, !old.Mode().IsRegular() || namesDescriptor(path)
	}
	err := write(out)
	if err == nil && out.file == nil {
		_, err = out.Write(nil)
	}
	return out.finish(err)
}

// checkSpares refuses an output that is one of the inputs.
func checkSpares(path string, inputs []*input) error {
	old, err := os.Stat(path)
	for _, in := range inputs {
		if err == nil && old.Mode().IsRegular() && os.SameFile(old, in.info) {
			return fmt.Errorf("the output %s would overwrite the input", path)
		}
	}
	return nil
}

// namesDescriptor reports whether path stands for a file that someone holds open, and so wants written, not replaced.
func namesDescriptor(path string) bool {
	return path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")
}

// output opens its file at the first write, so that an interrupted compile leaves nothing behind.
type output struct {
	path   string
	mode   fs.FileMode
	inputs []*input
	// old is nil if there is no such file yet.
	old fs.FileInfo
	// inPlace is for devices and pipes. Otherwise file is a new one, which takes the place of target.
	inPlace bool
	target  string
	file    *os.File
	// written counts the bytes so far, and signals is not nil once they are many.
	written int
	signals chan os.Signal
}

func (o *output) Write(data []byte) (n int, err error) {
	if o.file == nil {
		err = o.open()
	}
	if err == nil {
		const longWrite = 4 << 20 // a shorter one is over about as soon as the watch could start
		if o.written += len(data); o.written > longWrite && o.signals == nil && !o.inPlace {
			o.removeOnInterrupt()
		}
		n, err = o.file.Write(data)
	}
	return n, o.explain(err)
}

// removeOnInterrupt has a signal remove the unfinished file before it ends the process.
func (o *output) removeOnInterrupt() {
	o.signals = make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(o.signals, s)
		}
	}
	go func() {
		s := <-o.signals
		signal.Stop(o.signals)
		_ = os.Remove(o.file.Name()) // it is gone already if the output is complete
		if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(s) != nil {
			os.Exit(exitBadInput)
		}
	}()
}

func (o *output) open() (err error) {
	// Another processor is idle now, and can do what would otherwise delay the exit.
	for _, in := range o.inputs {
		if in.mapped {
			go release(in.data)
		}
	}
	if o.inPlace {
		o.file, err = os.OpenFile(o.path, os.O_WRONLY|os.O_TRUNC, 0)
		return err
	}
	if o.target, err = followLinks(o.path); err != nil {
		return err
	}
	dir, _ := filepath.Split(o.target)
	// os.CreateTemp would not let the umask decide the permissions.
	o.file, err = os.OpenFile(fmt.Sprintf("%s.lathe-%x", dir, rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, o.mode)
	if err == nil && o.old != nil && (o.mode&0o100 == 0 || o.old.Mode()&0o100 != 0) {
		_ = o.file.Chmod(o.old.Mode().Perm()) // some file systems have no permissions
	}
	return err
}

// followLinks returns the file that path leads to, which need not exist.
func followLinks(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(next) {
			next = dir + next
		}
		path = next
	}
	return "", errors.New("too many levels of symbolic links")
}

// finish closes the file, and puts it in its place unless err says that it is incomplete.
func (o *output) finish(err error) error {
	if o.file == nil {
		return err
	}
	if err = cmp.Or(err, o.explain(o.file.Close())); o.inPlace {
		return err
	}
	if err == nil && (o.old == nil || !exchange(o.file.Name(), o.target)) {
		if err = o.explain(os.Rename(o.file.Name(), o.target)); err == nil {
			return nil
		}
	}
	_ = os.Remove(o.file.Name()) // it now names the old file, or else an error says more
	return err
}

// explain names the output in err, in place of the temporary file.
func (o *output) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", o.path, cmp.Or(errors.Unwrap(err), err))
}

// inputSize returns the size of the first file that the arguments name, other than as the output.
func inputSize(args []string) int64 {
	for i, arg := range args {
		if i == 0 || args[i-1] == "-o" || arg == "" || arg[0] == '-' {
			continue
		} else if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}
