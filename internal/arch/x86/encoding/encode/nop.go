package encode

// nops holds the recommended no-op of each length from 1 to 10, one after another.
const nops = "\x90" +
	"\x66\x90" +
	"\x0f\x1f\x00" +
	"\x0f\x1f\x40\x00" +
	"\x0f\x1f\x44\x00\x00" +
	"\x66\x0f\x1f\x44\x00\x00" +
	"\x0f\x1f\x80\x00\x00\x00\x00" +
	"\x0f\x1f\x84\x00\x00\x00\x00\x00" +
	"\x66\x0f\x1f\x84\x00\x00\x00\x00\x00" +
	"\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00"

const longestNop = 10

// AppendNops appends n bytes of padding that run as few no-ops.
func AppendNops(code []byte, n int) []byte {
	for n > 0 {
		size := min(n, longestNop)
		start := size * (size - 1) / 2
		code = append(code, nops[start:start+size]...)
		n -= size
	}
	return code
}
