package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// detachValues rewrites attached values, as in -j8, -O2 and -Idir, to the form -j=8.
func detachValues(root *cli.Command, args []string) []string {
	if len(args) < 2 || root.Command(args[1]) == nil {
		return args
	}
	cmd, files := root.Command(args[1]), 0
	args = slices.Clone(args)
	for i := 2; i < len(args) && args[i] != "--"; i++ {
		arg := args[i]
		if len(arg) < 2 || arg[0] != '-' {
			if files++; cmd.StopOnNthArg != nil && files == *cmd.StopOnNthArg {
				// The rest are passed on untouched, even a -- among them.
				return slices.Insert(args, i, "--")
			}
			continue
		}
		text := strings.TrimPrefix(arg[1:], "-")
		name, _, hasValue := strings.Cut(text, "=")
		if flag := findFlag(cmd, name); flag != nil {
			if f, ok := flag.(cli.DocGenerationFlag); ok && f.TakesValue() && !hasValue {
				i++
			}
		} else if mayAttach(text) && findFlag(cmd, text[:1]) != nil {
			args[i] = "-" + text[:1] + "=" + text[1:]
		}
	}
	return args
}

// mayAttach reports whether text can be a one-letter flag and its value, and not a misspelt long flag.
func mayAttach(text string) bool {
	return len(text) >= 2 && (text[0] >= 'A' && text[0] <= 'Z' || text[0] == 'l' || text[1] >= '0' && text[1] <= '9')
}

func findFlag(cmd *cli.Command, name string) cli.Flag {
	for _, flag := range cmd.Flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}
