package emit

import "github.com/lathe-ir/lathe/internal/codegen/stackmap"

// FrameShape describes the frame of the last function.
func (e *Emitter) FrameShape() stackmap.FrameShape {
	fr := &e.frame
	shape := stackmap.FrameShape{Register: uint8(e.Set.Reg(fr.at(0).base).Dwarf), Depth: fr.at(0).disp, Size: fr.pushDepth + fr.size - wordSize}
	if fr.realign != 0 || e.Func.Frame.Dynamic {
		shape.Size = stackmap.VariableSize
	}
	return shape
}
