package emit

import "github.com/lathe-ir/lathe/internal/codegen/stackmap"

// FrameShape describes the frame of the last function.
func (e *Emitter) FrameShape() stackmap.FrameShape {
	top := e.frame.at(0)
	shape := stackmap.FrameShape{Register: uint8(top.base), Depth: top.disp, Size: e.frame.depth()}
	if e.frame.realign != 0 || e.Func.Frame.Dynamic {
		shape.Size = stackmap.VariableSize
	}
	return shape
}
