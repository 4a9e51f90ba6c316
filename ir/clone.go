package ir

import "slices"

// A Mapper copies code, and remembers the image of each value and metadata node. What has been given
// no image stands for itself. The zero value is ready to use.
type Mapper struct {
	// Global, if set, gives the image of a global that has none yet.
	Global func(*Global) *Value
	// CopyNode, if set, picks the metadata nodes to copy. The others are shared, with all that they refer to.
	CopyNode func(*Metadata) bool
	// AdjustNode, if set, is given each copy of a node, once its operands are mapped.
	AdjustNode func(*Metadata)

	values   map[*Value]*Value
	nodes    map[*Metadata]*Metadata
	unfilled []*Metadata // copies that still have the original's operands
}

// SetValue makes to the image of from.
func (m *Mapper) SetValue(from, to *Value) {
	if m.values == nil {
		m.values = map[*Value]*Value{}
	}
	m.values[from] = to
}

// Value returns the image of v. That of a constant is the same constant made of its globals' images.
func (m *Mapper) Value(v *Value) *Value {
	if v == nil {
		return nil
	}
	if image, ok := m.values[v]; ok {
		return image
	}
	image := v
	switch g := v.AsGlobal(); {
	case v.kind == KindMetadata && v.AsMetadata().IsNode():
		image = m.Node(v.AsMetadata()).AsOperand()
	case v.state&hasUseList == 0 || g != nil && m.Global == nil:
		return v
	case g != nil:
		image = m.Global(g)
	case v.kind == KindBlockAddress:
		old := v.AsConstant().Operand(0)
		if f := m.Value(old).AsFunction(); f != nil && &f.Value != old {
			image = &f.NewBlockAddress().Value
		}
	default:
		image = m.copyConstant(v.AsConstant())
	}
	m.SetValue(v, image)
	return image
}

func (m *Mapper) copyConstant(c *Constant) *Value {
	images := make([]*Value, len(c.ops))
	for i, operand := range c.Operands() {
		images[i] = m.Value(operand)
	}
	twin := newConstant(c.kind, c.typ, images...)
	twin.op, twin.sub, twin.bits, twin.detail = c.op, c.sub, c.bits, c.detail
	return &twin.Value
}

// Node returns the image of any metadata.
func (m *Mapper) Node(md *Metadata) *Metadata {
	image := m.shell(md)
	for len(m.unfilled) > 0 { // debug graphs are too deep to recurse over
		twin := m.unfilled[len(m.unfilled)-1]
		m.unfilled = m.unfilled[:len(m.unfilled)-1]
		twin.mapReferences(m.shell)
		if m.AdjustNode != nil {
			m.AdjustNode(twin)
		}
	}
	return image
}

func (m *Mapper) shell(md *Metadata) *Metadata {
	if !md.IsNode() {
		if v := md.Value(); v != nil && m.Value(v) != v {
			return NewValueMetadata(m.Value(v))
		}
		return md
	}
	if m.CopyNode == nil {
		return md
	}
	image, ok := m.nodes[md]
	if ok {
		return image
	}
	if image = md; m.CopyNode(md) {
		image = &Metadata{kind: md.Kind(), distinct: md.distinct, class: md.class, data: md.data, size: md.size}
		m.unfilled = append(m.unfilled, image)
	}
	if m.nodes == nil {
		m.nodes = map[*Metadata]*Metadata{}
	}
	m.nodes[md] = image
	return image
}

// CopyBlocks copies blocks, all of one body, into a body, and returns the copies. They are placed after
// a block, or first if that is nil. When the bodies differ, give the arguments their images first.
// Phis outside the copies get no new entries.
func (m *Mapper) CopyBlocks(blocks []*Block, into *Body, after *Block) []*Block {
	copies := make([]*Block, len(blocks))
	for i, from := range blocks {
		to := into.NewBlock()
		to.MoveAfter(after)
		to.SetName(from.Name())
		m.SetValue(&from.Value, &to.Value)
		copies[i], after = to, to
		if from.address != nil && into.resident {
			m.copyAddress(from.address, to)
		}
		for inst := from.first; inst != nil; inst = inst.next {
			twin := into.copyShell(inst)
			to.Append(twin)
			twin.SetName(inst.Name())
			m.SetValue(&inst.Value, &twin.Value)
		}
	}
	for i, from := range blocks {
		for inst, twin := from.first, copies[i].first; inst != nil; inst, twin = inst.next, twin.next {
			m.fill(twin, inst)
		}
	}
	return copies
}

func (m *Mapper) copyAddress(address *Constant, to *Block) {
	if image := m.values[&address.Value]; image != nil && image.kind == KindBlockAddress && image.AsConstant().Block() == nil {
		to.SetAddress(image.AsConstant())
	} else {
		m.SetValue(&address.Value, to.TakeAddress())
	}
}

func (m *Mapper) fill(twin, from *Instruction) {
	source := from.body.Module()
	twin.copyReferences(from, m.Value)
	if source != twin.body.Module() {
		twin.pos = NoPos
	}
	if into := twin.body.Module(); twin.IsCall() && twin.body.resident && into != nil {
		into.adoptCallee(twin) // text may call an intrinsic that it does not declare
	}
	twin.attachments = nil
	for kind, node := range from.AllMetadata() {
		twin.SetMetadata(kind, m.Node(node))
	}
	for r := range twin.DebugRecords() {
		for i, ref := range r.operands {
			if node := source.Resolve(ref); node.IsNode() {
				r.operands[i] = m.Node(node).Ref()
			}
		}
	}
}

// Clone returns a copy of the instruction, with the same operands and metadata, that has no name and is in no block.
func (inst *Instruction) Clone() *Instruction {
	twin := inst.body.copyShell(inst)
	twin.copyReferences(inst, func(v *Value) *Value { return v })
	twin.DeleteDebugRecords(func(*DebugRecord) bool { return true })
	return twin
}

// blankCopy returns a detached global like g that refers to nothing.
func (g *Global) blankCopy() *Global {
	var twin *Global
	switch g.kind {
	case KindFunction:
		f := g.AsFunction()
		twin = &(&Function{CallConv: f.CallConv, Attributes: f.Attributes, GC: f.GC}).Global
	case KindVariable:
		v := *g.AsVariable()
		v.Sanitizers = slices.Clone(v.Sanitizers)
		twin = &v.Global
	case KindAlias:
		twin = &new(Alias).Global
	default:
		twin = &new(IFunc).Global
	}
	*twin = *g
	twin.User, twin.module, twin.attachments, twin.Comdat, twin.Pos = User{}, nil, nil, nil, NoPos
	twin.init(g.kind, g.Name(), g.ValueType)
	twin.typ = g.typ
	return twin
}

func (m *Mapper) copyOperands(to, from *Global) {
	if len(from.ops) > 0 {
		to.adoptOperands(make([]Use, len(from.ops)))
		for i, operand := range from.Operands() {
			to.SetOperand(i, m.Value(operand))
		}
	}
}

// copyDefinition gives a blank copy the images of from's operands, metadata and body. It only reads from.
func (m *Mapper) copyDefinition(to, from *Global) error {
	m.copyOperands(to, from)
	for kind, node := range from.AllMetadata() {
		to.AddMetadata(kind, m.Node(node))
	}
	f := from.AsFunction()
	if f == nil || f.IsDeclaration() {
		return nil
	}
	source := f.body
	if source == nil {
		source = &Body{}
		if err := f.module.NewBodyReader().Read(f, source); err != nil {
			return err
		}
	}
	body := to.AsFunction().NewBody()
	for i, arg := range source.args {
		body.Arg(i).SetName(arg.Name())
		m.SetValue(&arg.Value, body.Arg(i))
	}
	m.CopyBlocks(source.Blocks(), body, nil)
	for inst := range source.Instructions() {
		delete(m.values, &inst.Value) // which keeps the table small
	}
	return nil
}

// Clone returns a resident copy of the module that shares nothing changeable with it. It only reads m.
func (m *Module) Clone() (*Module, error) {
	twin := &Module{Name: m.Name, SourceFilename: m.SourceFilename, Triple: m.Triple, Layout: m.Layout, Asm: m.Asm}
	if m.Layout.triple != nil {
		twin.Layout = twin.targetsLayout()
	}
	mapper := Mapper{CopyNode: func(*Metadata) bool { return true }}
	for _, g := range m.Globals() {
		image := g.blankCopy()
		twin.Add(image)
		image.Comdat = twin.comdatLike(g.Comdat)
		mapper.SetValue(&g.Value, &image.Value)
	}
	for i, g := range m.Globals() {
		if err := mapper.copyDefinition(twin.globals[i], g); err != nil {
			return nil, err
		}
	}
	for _, named := range m.NamedMetadata {
		twin.NamedMetadata = append(twin.NamedMetadata, &NamedMetadata{named.Name, mapper.allNodes(named.Nodes)})
	}
	if err := m.MetadataError(); err != nil {
		return nil, err
	}
	return twin, nil
}

func (m *Module) cloneSkeleton() (*Module, *Mapper) {
	twin := &Module{
		Name: m.Name, SourceFilename: m.SourceFilename, Triple: m.Triple, Layout: m.Layout, Asm: m.Asm, source: m.source, lazy: m.lazy, allRead: true,
	}
	twin.Grow(len(m.Globals()))
	mapper := &Mapper{values: make(map[*Value]*Value, len(m.Globals())), CopyNode: namesGlobal}
	for _, g := range m.Globals() {
		image := g.blankCopy()
		twin.Add(image)
		image.Comdat, image.Pos, image.attachments = twin.comdatLike(g.Comdat), g.Pos, g.attached()
		mapper.SetValue(&g.Value, &image.Value)
		if f := g.AsFunction(); f != nil {
			image.AsFunction().attaching.Do(func() {})
			for _, address := range f.blockAddresses {
				mapper.SetValue(&address.Value, &image.AsFunction().NewBlockAddress().Value)
			}
		}
	}
	for i, g := range m.Globals() {
		mapper.copyOperands(twin.globals[i], g)
		if node := g.Attachment(AttachAssociated); node != nil {
			twin.globals[i].SetMetadata(AttachAssociated.String(), mapper.Node(node))
		}
	}
	for _, named := range m.NamedMetadata {
		twin.NamedMetadata = append(twin.NamedMetadata, &NamedMetadata{named.Name, mapper.allNodes(named.Nodes)})
	}
	return twin, mapper
}

// namesGlobal reports whether one of a node's own operands is a global.
func namesGlobal(md *Metadata) bool {
	return slices.ContainsFunc(md.Operands(), func(operand *Metadata) bool {
		return !operand.IsNode() && operand.Value() != nil && operand.Value().state&hasUseList != 0
	})
}

func (m *Mapper) allNodes(nodes []*Metadata) []*Metadata {
	images := make([]*Metadata, len(nodes))
	for i, node := range nodes {
		images[i] = m.Node(node)
	}
	return images
}

func (m *Module) comdatLike(c *Comdat) *Comdat {
	if c == nil {
		return nil
	}
	own := m.Comdat(c.Name)
	own.Kind = c.Kind
	return own
}

// Clone adds a copy of the function to its module, under a name that is made unique. The copy is in no comdat,
// and has its own debug scopes and block addresses. Its calls of f go on calling f.
func (f *Function) Clone(name string) (*Function, error) {
	twin := f.blankCopy()
	twin.rename(name)
	if f.module != nil {
		f.module.Add(twin)
	}
	mapper := Mapper{CopyNode: f.ownNodes()}
	if err := mapper.copyDefinition(twin, &f.Global); err != nil {
		twin.Erase()
		return nil, err
	}
	return twin.AsFunction(), nil
}

// ownNodes returns a test for the metadata that a copy of the function cannot share with it.
func (f *Function) ownNodes() func(*Metadata) bool {
	subprogram := f.Attachment(AttachDebug)
	isOwn := func(md *Metadata) bool {
		if class := md.Class(); class == "DILocation" || class == "DIAssignID" {
			return true
		}
		for range MaxNesting { // an invalid chain of scopes may be a cycle
			if md == nil || md.Class() == "DISubprogram" {
				break
			}
			md = md.Field("scope").Node
		}
		return md != nil && md == subprogram
	}
	return func(md *Metadata) bool { return isOwn(md) || slices.ContainsFunc(md.Operands(), isOwn) }
}
