package backend

import "github.com/lathe-ir/lathe/internal/codegen/stackmap"

func (*backend) NopSize() int { return 1 }

func (b *backend) FrameShape() stackmap.FrameShape { return b.emitter.FrameShape() }
