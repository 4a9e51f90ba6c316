package jit

// FuncN returns the module's function of that name as a Go function. Its arguments, of which there may be any
// number, are the fields of the struct Args, in order. R is its result, or [Void].
//
// The types are checked against the IR's:
//
//	i1                  bool
//	i8, i16, i32, i64   any integer type of that size
//	float, double       float32, float64
//	ptr                 any pointer, unsafe.Pointer, uintptr; as an argument, a slice, which passes its data
//	ptr and i64         a string or a slice, which passes its data and its length
//	an aggregate        a struct or an array with the same scalars in the same order
//
// A struct also matches its fields as separate parameters, byval and sret, and the words into which clang packs
// it. So several results are the fields of R.
//
// If the first argument is a [context.Context], it is not passed on, and the call stops once it is done. The
// returned function fails with the context's error, a callback's error, a [*Fault] or [ErrClosed].
func FuncN[Args, R any](m *Module, name string) (func(Args) (R, error), error) {
	f, err := newFunction[Args, R](m, name)
	if err != nil {
		return nil, err
	}
	return f.call, nil
}

// arguments holds those of the functions of fixed arity. The unused ones are absent, and take no room.
type arguments[A, B, C, D, E, F any] struct {
	a A
	b B
	c C
	d D
	e E
	f F
}

type absent struct{}

// Func0 is [FuncN] for a function of no arguments.
func Func0[R any](m *Module, name string) (func() (R, error), error) {
	type args = arguments[absent, absent, absent, absent, absent, absent]
	fn, err := newFunction[args, R](m, name)
	if err != nil {
		return nil, err
	}
	return func() (R, error) { return fn.call(args{}) }, nil
}

// Func1 is [FuncN] for a function of one argument.
func Func1[A, R any](m *Module, name string) (func(A) (R, error), error) {
	type args = arguments[A, absent, absent, absent, absent, absent]
	fn, err := newFunction[args, R](m, name)
	if err != nil {
		return nil, err
	}
	return func(a A) (R, error) { return fn.call(args{a: a}) }, nil
}

// Func2 is [FuncN] for a function of two arguments.
func Func2[A, B, R any](m *Module, name string) (func(A, B) (R, error), error) {
	type args = arguments[A, B, absent, absent, absent, absent]
	fn, err := newFunction[args, R](m, name)
	if err != nil {
		return nil, err
	}
	return func(a A, b B) (R, error) { return fn.call(args{a: a, b: b}) }, nil
}

// Func3 is [FuncN] for a function of three arguments.
func Func3[A, B, C, R any](m *Module, name string) (func(A, B, C) (R, error), error) {
	type args = arguments[A, B, C, absent, absent, absent]
	fn, err := newFunction[args, R](m, name)
	if err != nil {
		return nil, err
	}
	return func(a A, b B, c C) (R, error) { return fn.call(args{a: a, b: b, c: c}) }, nil
}

// Func4 is [FuncN] for a function of four arguments.
func Func4[A, B, C, D, R any](m *Module, name string) (func(A, B, C, D) (R, error), error) {
	type args = arguments[A, B, C, D, absent, absent]
	fn, err := newFunction[args, R](m, name)
	if err != nil {
		return nil, err
	}
	return func(a A, b B, c C, d D) (R, error) { return fn.call(args{a: a, b: b, c: c, d: d}) }, nil
}

// Func5 is [FuncN] for a function of five arguments.
func Func5[A, B, C, D, E, R any](m *Module, name string) (func(A, B, C, D, E) (R, error), error) {
	type args = arguments[A, B, C, D, E, absent]
	fn, err := newFunction[args, R](m, name)
	if err != nil {
		return nil, err
	}
	return func(a A, b B, c C, d D, e E) (R, error) { return fn.call(args{a: a, b: b, c: c, d: d, e: e}) }, nil
}

// Func6 is [FuncN] for a function of six arguments.
func Func6[A, B, C, D, E, F, R any](m *Module, name string) (func(A, B, C, D, E, F) (R, error), error) {
	type args = arguments[A, B, C, D, E, F]
	fn, err := newFunction[args, R](m, name)
	if err != nil {
		return nil, err
	}
	return func(a A, b B, c C, d D, e E, f F) (R, error) {
		return fn.call(args{a: a, b: b, c: c, d: d, e: e, f: f})
	}, nil
}
