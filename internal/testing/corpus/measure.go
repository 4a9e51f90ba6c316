package main

import (
	"cmp"
	"context"
	"debug/elf"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"
)

// peer is another back end, with our ratios to it on each module that it can compile.
type peer struct {
	name          string
	command       []string
	speed, memory []float64
}

// wholeLLVM is the peer for a raw module: the optimiser and the back end, in one process.
func wholeLLVM() []string { return []string{"clang-22", "-O2", "-w", "-fPIC", "-c"} }

func isRaw(module string) bool { return withExtension(filepath.Base(module), "") == raw }

func (c *corpus) speed(ctx context.Context, cmd *cli.Command) error {
	modules, err := c.modules(cmd, "*/O2.ll")
	if err != nil {
		return err
	}
	peers := []*peer{{name: "llc -O2", command: llc("-O2")}, {name: "llc -O0", command: llc("-O0")}}
	if _, err := exec.LookPath("tpde-llc"); err == nil {
		peers = append(peers, &peer{name: "tpde-llc", command: []string{"tpde-llc"}})
	}
	optimizers := []*peer{{name: "LLVM -O2", command: wholeLLVM()}}
	for _, module := range modules {
		rivals := peers
		if isRaw(module) {
			rivals = optimizers
		}
		if err := inScratch("", func(scratch string) error { return c.compareSpeed(ctx, rivals, module, scratch) }); err != nil {
			return fmt.Errorf("%s: %w", label(module), err)
		}
	}
	for _, p := range slices.Concat(peers, optimizers) {
		if len(p.speed) > 0 {
			fmt.Printf("against %s: %.2f times as fast, %.2f of the memory (n=%d)\n", p.name, geometricMean(p.speed), geometricMean(p.memory), len(p.speed))
		}
	}
	return nil
}

func (c *corpus) compareSpeed(ctx context.Context, peers []*peer, module, scratch string) error {
	// A slow peer gets fewer rounds.
	const patience = 3.0
	ours := with(c.compiler, module, "-o", scratch+"/a.o")
	ourMemory, err := peakMegabytes(ctx, ours, scratch)
	if err != nil {
		return err
	}
	fmt.Printf("%s: %.0f MB\n", label(module), ourMemory)
	for _, p := range peers {
		theirs := with(p.command, module, "-o", scratch+"/a.o")
		theirMemory, err := peakMegabytes(ctx, theirs, scratch)
		if err != nil {
			fmt.Printf("  %-9s fails\n", p.name)
			continue
		}
		ourTimes, theirTimes, err := c.race(ctx, ours, theirs, patience)
		if err != nil {
			return err
		}
		speed := median(theirTimes) / median(ourTimes)
		p.speed, p.memory = append(p.speed, speed), append(p.memory, ourMemory/theirMemory)
		fmt.Printf("  %-9s %7.1f ms and %4.0f MB, ours %6.1f ms: %.2fx\n", p.name, 1000*median(theirTimes), theirMemory, 1000*median(ourTimes), speed)
	}
	return ctx.Err()
}

// race times two commands by turns, in seconds. It stops early once the second has used up patience.
func (c *corpus) race(ctx context.Context, ours, theirs []string, patience float64) (ourTimes, theirTimes []float64, err error) {
	seconds := func(command []string) float64 {
		start := time.Now()
		if err == nil {
			err = runAll(ctx, "", command)
		}
		return time.Since(start).Seconds()
	}
	for round := 0; round < c.rounds && patience > 0 && err == nil; round++ {
		ourTimes, theirTimes = append(ourTimes, seconds(ours)), append(theirTimes, seconds(theirs))
		patience -= theirTimes[round]
	}
	return ourTimes, theirTimes, err
}

// peakMegabytes asks GNU time, since a child of this process would count our memory as its own.
func peakMegabytes(ctx context.Context, command []string, scratch string) (float64, error) {
	if err := runAll(ctx, "", with([]string{"time", "-f%M", "-o", scratch + "/peak"}, command...)); err != nil {
		return 0, err
	}
	text, err := os.ReadFile(scratch + "/peak")
	if err != nil {
		return 0, err
	}
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	return kilobytes / 1024, err
}

func (c *corpus) quality(ctx context.Context, cmd *cli.Command) error {
	modules, err := c.modules(cmd, "*/O2.ll", "*/v3.ll")
	if err != nil {
		return err
	}
	times, sizes := make([]float64, len(modules)), make([]float64, len(modules))
	for i, module := range modules {
		err := inScratch("", func(scratch string) (err error) {
			times[i], sizes[i], err = c.compareCode(ctx, module, scratch+"/a")
			return err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", label(module), err)
		}
		fmt.Printf("%-18s run time %.2fx  code size %.2fx\n", label(module), times[i], sizes[i])
	}
	fmt.Printf("of LLVM -O2: run time %.3f, worst %.2f, code size %.3f\n", geometricMean(times), slices.Max(times), geometricMean(sizes))
	return nil
}

// compareCode returns the ratios of our code's run time and size to those of LLVM -O2, whose code it caches.
func (c *corpus) compareCode(ctx context.Context, module, ours string) (runTime, size float64, err error) {
	theirs, compiler := withExtension(module, ".llc"), llc("-O2")
	if isRaw(module) {
		compiler = wholeLLVM()
	}
	if !exists(theirs) {
		err = link(ctx, compiler, module, theirs)
	}
	if err := cmp.Or(err, c.checkProgram(ctx, module, ours)); err != nil {
		return 0, 0, err
	}
	script := beside(module, "run")
	ourTimes, theirTimes, err := c.race(ctx, []string{script, ours}, []string{script, theirs}, math.Inf(1))
	ourSize, ourErr := codeBytes(ours + ".o")
	theirSize, theirErr := codeBytes(theirs + ".o")
	return slices.Min(ourTimes) / slices.Min(theirTimes), ourSize / theirSize, cmp.Or(err, ourErr, theirErr)
}

func codeBytes(object string) (total float64, err error) {
	file, err := elf.Open(object)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 {
			total += float64(section.Size)
		}
	}
	return total, nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean(values []float64) float64 {
	var logs float64
	for _, value := range values {
		logs += math.Log(value)
	}
	return math.Exp(logs / float64(len(values)))
}
