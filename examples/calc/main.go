// Calc compiles an arithmetic expression in x to machine code, and prints its value at each argument.
//
//	go run ./examples/calc 'sqrt(x*x + 16) / 2' 3 7.5
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"

	"github.com/lathe-ir/lathe/jit"
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal("calc: ", err)
	}
}

func run(ctx context.Context, w io.Writer, args []string) error {
	if len(args) < 2 {
		return errors.New("usage: calc EXPRESSION X [X...]")
	}
	source, err := translate(args[0])
	if err != nil {
		return err
	}
	module, err := jit.Compile(ctx, source, jit.Options{})
	if err != nil {
		return err
	}
	defer module.Close()
	f, err := jit.Func1[float64, float64](module, "f")
	if err != nil {
		return err
	}
	for _, arg := range args[1:] {
		x, err := strconv.ParseFloat(arg, 64)
		if err != nil {
			return err
		}
		y, err := f(x)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "f(%g) = %g\n", x, y)
	}
	return nil
}
