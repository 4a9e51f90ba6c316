package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// normalizeArguments reads response files, and rewrites attached values, as in -j8, -O2 and -Idir, to the form -j=8.
// For build it also drops from root the flags that args do not name, so a root serves one command line.
func normalizeArguments(root *cli.Command, args []string) ([]string, error) {
	if len(args) < 2 || root.Command(args[1]) == nil {
		return args, nil
	}
	cmd, files, responseFiles := root.Command(args[1]), 0, 0
	args = slices.Clone(args)
	var named []cli.Flag // nil stands for one that the library adds, such as -help, or refuses
	for i := 2; i < len(args) && args[i] != "--"; i++ {
		arg := args[i]
		if inner, found, err := readResponseFile(arg); err != nil {
			return nil, err
		} else if found {
			if responseFiles++; responseFiles > maxResponseFiles {
				return nil, fmt.Errorf("%s leads to over %d files of arguments; does it name itself?", arg, maxResponseFiles)
			}
			args, i = slices.Replace(args, i, i+1, inner...), i-1
			continue
		}
		if arg == "-version" || arg == "--version" {
			return []string{args[0], "--version"}, nil
		}
		if len(arg) < 2 || arg[0] != '-' {
			if files++; cmd.StopOnNthArg != nil && files == *cmd.StopOnNthArg {
				// The rest are passed on untouched, even a -- among them.
				return slices.Insert(args, i, "--"), nil
			}
			continue
		}
		text := strings.TrimPrefix(arg[1:], "-")
		name, _, hasValue := strings.Cut(text, "=")
		flag := findFlag(cmd, name)
		if flag != nil {
			if f, ok := flag.(cli.DocGenerationFlag); ok && f.TakesValue() && !hasValue {
				i++
			}
		} else if mayAttach(text) {
			if flag = findFlag(cmd, text[:1]); flag != nil {
				args[i] = "-" + text[:1] + "=" + text[1:]
			}
		}
		named = append(named, flag)
	}
	// The library's work on each flag adds up to a twentieth of a small compile. One that it lacks reads as zero, which for
	// build means the default.
	if cmd.Name == "build" && !slices.Contains(named, nil) {
		cmd.Flags = slices.DeleteFunc(cmd.Flags, func(flag cli.Flag) bool { return !slices.Contains(named, flag) })
	}
	return args, nil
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
