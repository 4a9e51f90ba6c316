package machine

import (
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/mc"
)

// Recipe says how to put a number in a register: one mov, and then a movk for each halfword that is still wrong.
type Recipe struct {
	// Op is the mov, which gives Start.
	Op    mc.Opcode
	Start uint64
}

// wrongHalfwords counts the halfwords in which two numbers differ.
func wrongHalfwords(x, y uint64) int {
	const low = 0x7fff7fff7fff7fff
	differ := x ^ y
	return bits.OnesCount64((differ&low + low | differ) &^ low)
}

// Length returns the number of instructions that the recipe takes to make a number.
func (r Recipe) Length(number uint64) int { return 1 + wrongHalfwords(r.Start, number) }

// RecipeFor returns the shortest recipe.
func RecipeFor(number uint64) Recipe {
	lowest := func(x uint64) uint64 { return x & (0xffff << (bits.TrailingZeros64(x) & 48)) }
	best := Recipe{isa.MOVXwide, lowest(number)}
	if best.Start == number {
		return best
	}
	consider := func(op mc.Opcode, start uint64) {
		if wrongHalfwords(start, number) < wrongHalfwords(best.Start, number) {
			best = Recipe{op, start}
		}
	}
	consider(isa.MOVXinverse, ^lowest(^number))
	if number <= math.MaxUint32 {
		consider(isa.MOVWinverse, uint64(^uint32(lowest(uint64(^uint32(number))))))
		if _, ok := format.EncodeBitmask(number, 32); ok {
			consider(isa.MOVWbitmask, number)
		}
	}
	tryBitmask := func(start uint64) {
		if _, ok := format.EncodeBitmask(start, 64); ok {
			consider(isa.MOVXbitmask, start)
		}
	}
	if tryBitmask(number); best.Length(number) <= 2 {
		return best
	}
	// A bit mask may be right in all but one halfword or two: fill one, or repeat another part of the number.
	for shift := 0; shift < 64; shift += 16 {
		halfword := uint64(0xffff) << shift
		tryBitmask(number &^ halfword)
		tryBitmask(number | halfword)
		tryBitmask(number&^halfword | bits.RotateLeft64(number, 32)&halfword)
		tryBitmask(number >> shift & 0xffff * 0x0001000100010001)
	}
	return best
}
