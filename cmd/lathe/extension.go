package main

import (
	"cmp"

	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/tablegen"
)

func extensionFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "ext", TakesFile: true, Usage: "add the registers and instructions that `FILE.td` describes"}
}

// readExtensions reads the files that --ext names.
func readExtensions(cmd *cli.Command) (sources []tablegen.Source, inputs []*input, err error) {
	for _, path := range cmd.StringSlice("ext") {
		in, err := readInput(path)
		if err != nil {
			return nil, nil, err
		}
		sources, inputs = append(sources, tablegen.Source{Name: in.name, Text: string(in.data)}), append(inputs, in)
	}
	return sources, inputs, nil
}

// extend returns target with those files' additions.
func extend(cmd *cli.Command, target lathe.Target) (lathe.Target, error) {
	sources, inputs, err := readExtensions(cmd)
	if err == nil && len(inputs) > 0 {
		err = checkSpares(cmp.Or(cmd.String("o"), cmd.String("keep")), inputs)
	}
	if err != nil {
		return target, err
	}
	return target.Extend(sources...)
}
