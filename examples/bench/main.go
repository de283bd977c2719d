// Bench measures the tenon binary beside language servers and ripgrep, in one run, and
// prints a table. It reads memory from /proc, so it needs Linux.
//
//	go -C examples/bench run .
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"
)

// A bench is one run's settings.
type bench struct {
	// dir holds the peers and the packages, and tenon is the binary.
	dir, tenon    string
	runs, samples int
	open          bool
}

// A row is one measure. It is met if ours is at most the limit.
type row struct {
	measure, unit string
	ours, limit   float64
	// peer is zero where there is nothing to compare with.
	peer float64
}

// A group is some rows that are measured together.
type group struct {
	name    string
	measure func(context.Context) ([]row, error)
}

func main() {
	cache, _ := os.UserCacheDir() // without one, the folder is made here
	b := new(bench)
	flag.StringVar(&b.dir, "dir", filepath.Join(cache, "tenon-bench"), "keep the peers and the packages in this `folder`")
	flag.IntVar(&b.runs, "runs", 5, "take the median of this many cold starts")
	flag.IntVar(&b.samples, "samples", 150, "rename this many symbols of each package")
	flag.BoolVar(&b.open, "open", false, "open each file in gopls and rust-analyzer too, as an editor would")
	only := flag.String("only", "", "measure the groups that match this `pattern`: tokens, rxjs, jinja2, regex-syntax, go-sdk, cpython")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx, *only)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	groups := []group{{"tokens", b.tokens}}
	for _, p := range peers {
		groups = append(groups, group{p.corpus, func(ctx context.Context) ([]row, error) { return b.beside(ctx, p) }})
	}
	groups = slices.DeleteFunc(append(groups, group{"cpython", b.large}), func(g group) bool { return !wanted.MatchString(g.name) })
	if err := b.prepare(ctx, slices.ContainsFunc(groups, func(g group) bool { return g.name != "tokens" })); err != nil {
		return err
	}
	fmt.Printf("%d cores, %s/%s, %s\n\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	fmt.Println("| Measure | Tenon | Peer | Peer ÷ Tenon | Target | Met |\n| --- | --- | --- | --- | --- | --- |")
	for _, g := range groups {
		rows, err := g.measure(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", g.name, err)
		}
		for _, r := range rows {
			fmt.Println(r)
		}
	}
	return nil
}

func (b *bench) prepare(ctx context.Context, withPeers bool) (err error) {
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	b.tenon = filepath.Join(b.dir, "tenon")
	// A copy is measured: the pages that the linker has just written map in larger pieces, which adds 10 MB.
	linked := b.tenon + ".linked"
	commands := [][]string{{"go", "-C", "../..", "build", "-o", linked, "./mcpserver/cmd/tenon"}, {"cp", linked, b.tenon}}
	if withPeers {
		commands = append(commands, []string{"./prepare.sh", b.dir})
	}
	for _, args := range commands {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		if cmd.Stderr = os.Stderr; cmd.Run() != nil {
			return fmt.Errorf("%s failed", cmd)
		}
	}
	return nil
}

func (r row) String() string {
	amount := func(n float64) string {
		if n < 10 {
			return fmt.Sprintf("%.1f %s", n, r.unit)
		}
		return fmt.Sprintf("%.0f %s", n, r.unit)
	}
	peer, ratio, met := "", "", "no"
	if r.peer > 0 {
		peer, ratio = amount(r.peer), fmt.Sprintf("%.2f", r.peer/r.ours)
	}
	if r.ours <= r.limit {
		met = "yes"
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %s |", r.measure, amount(r.ours), peer, ratio, amount(r.limit), met)
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
