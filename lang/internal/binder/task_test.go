package binder

import (
	"math/rand/v2"
	"testing"
)

// Whatever was asked before, and however the cycles lie, a memoised walk finds
// all that a node reaches.
func TestMemoGivesWholeAnswersOnCyclicGraphs(t *testing.T) {
	const size = 12
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		var edges [size][]int
		for range random.IntN(2 * size) {
			from := random.IntN(size)
			edges[from] = append(edges[from], random.IntN(size))
		}
		var memo Memo[int, uint]
		var reach func(*Task, int) uint
		reach = func(task *Task, node int) uint {
			return memo.Get(task, node, 0, func() uint {
				set := uint(1) << node
				for _, next := range edges[node] {
					set |= reach(task, next)
				}
				return set
			})
		}
		task := new(Analysis).NewTask(t.Context())
		for _, node := range random.Perm(size) {
			want := uint(1) << node
			for range size {
				for from, targets := range edges {
					for _, to := range targets {
						want |= want >> from & 1 << to
					}
				}
			}
			if random.IntN(3) == 0 {
				task = task.Fork()
			}
			if got := reach(task, node); got != want {
				t.Fatalf("in %v, %d reaches %b, want %b", edges, node, got, want)
			}
		}
	}
}

func TestEndlessWorkEndsInTheBudgetAndIsNotShared(t *testing.T) {
	var memo Memo[int, bool]
	task := new(Analysis).NewTask(t.Context())
	var descend func(int) bool
	descend = func(n int) bool { return memo.Get(task, n, false, func() bool { return descend(n + 1) }) }
	if descend(0); !task.Exhausted() {
		t.Fatal("the budget did not run out")
	}
	if !memo.Get(task.Fork(), 0, false, func() bool { return true }) {
		t.Error("a result that was cut short was kept")
	}
}
