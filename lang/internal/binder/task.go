package binder

import (
	"context"
	"math"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// The budget for resolving one occurrence. Past it, the occurrence is uncertain
// whatever the rules made of it.
const (
	maxSteps = 200_000
	maxDepth = 500
)

const noCycle = math.MaxInt

// A Task is one goroutine's work on one question. It carries the budget and the
// computations in progress, by which a [Memo] sees cycles.
type Task struct {
	*provider.Snapshot
	ctx      context.Context
	analysis *Analysis

	steps, depth int
	exhausted    bool

	// A result that met a cycle depends on where the cycle was entered. It stays
	// private to the task, so that answers do not depend on other goroutines.
	private     map[frameKey]*frame
	provisional []frameKey
	metCycle    bool
	cycleDepth  int // of the outermost unfinished computation that was met again
}

// Context returns the context of the question.
func (t *Task) Context() context.Context { return t.ctx }

// Fork returns a task with a budget of its own, for one of many independent
// parts of a question. It must not be used within a memoised computation that
// the part may need.
func (t *Task) Fork() *Task { return t.analysis.NewTask(t.ctx) }

// Step spends one unit of the budget, and reports whether work may go on. A loop
// or a recursion that passes through no [Memo] calls it.
func (t *Task) Step() bool {
	t.steps++
	if t.steps > maxSteps || t.steps%1024 == 0 && t.ctx.Err() != nil {
		t.exhausted = true
	}
	return !t.exhausted
}

// Enter is Step for a recursion, whose depth it limits too. If it returns true,
// the caller must call Leave.
func (t *Task) Enter() bool {
	if t.depth >= maxDepth {
		t.exhausted = true
	}
	if !t.Step() {
		return false
	}
	t.depth++
	return true
}

// Leave ends what Enter began.
func (t *Task) Leave() { t.depth-- }

// Exhausted reports whether the budget ran out, so that results may be cut short.
func (t *Task) Exhausted() bool { return t.exhausted }

func (t *Task) refill() { t.steps, t.exhausted = 0, false }

// Syntax returns the root of the file at a path, or none if it cannot be read or
// parsed. The root's own path has links resolved.
func (t *Task) Syntax(path string) syntax.Node {
	file, err := t.Read(path)
	if err != nil {
		return syntax.Node{}
	}
	return t.SyntaxOf(file)
}

// SyntaxOf is Syntax for a file in hand, such as an embedded one.
func (t *Task) SyntaxOf(file *provider.File) syntax.Node {
	tree, err := t.analysis.parse(t.ctx, file)
	if err != nil {
		t.exhausted = t.exhausted || t.ctx.Err() != nil
		return syntax.Node{}
	}
	return tree.Root()
}

// A Memo holds the results of one function for one snapshot, and breaks its
// cycles. The zero value is ready for use.
type Memo[K comparable, V any] struct {
	mu     sync.RWMutex
	values map[K]V
}

// A frameKey is a memoKey of any instantiation.
type frameKey interface{ isFrameKey() }

type memoKey[K comparable, V any] struct {
	memo *Memo[K, V]
	key  K
}

func (memoKey[K, V]) isFrameKey() {}

type frame struct {
	result     any // a V, once done
	done       bool
	cycleDepth int
}

// Get returns the result for key, computing it if need be. It returns cut where
// the computation needs its own result, and where the budget has run out.
func (m *Memo[K, V]) Get(t *Task, key K, cut V, compute func() V) V {
	m.mu.RLock()
	value, known := m.values[key]
	m.mu.RUnlock()
	if known {
		return value
	}
	id := frameKey(memoKey[K, V]{m, key})
	if f := t.private[id]; f != nil {
		t.metCycle, t.cycleDepth = true, min(t.cycleDepth, f.cycleDepth)
		if !f.done {
			return cut
		}
		value, _ = f.result.(V)
		return value
	}
	if !t.Enter() {
		return cut
	}
	defer t.Leave()

	f := &frame{cycleDepth: t.depth}
	t.private[id] = f
	outerMet, outerDepth, mark := t.metCycle, t.cycleDepth, len(t.provisional)
	t.metCycle, t.cycleDepth = false, noCycle
	value = compute()
	if t.metCycle && !t.exhausted {
		f.result = value
	}
	if shareable := t.finish(id, f, mark); shareable {
		value = m.share(key, value)
	}
	t.metCycle, t.cycleDepth = t.metCycle || outerMet, min(t.cycleDepth, outerDepth)
	return value
}

// finish files a computation's frame, and reports whether its result holds for every task.
func (t *Task) finish(id frameKey, f *frame, mark int) bool {
	if t.cycleDepth < t.depth && !t.exhausted {
		// It used the cut of a computation further out, so it holds only until that one ends.
		f.done, f.cycleDepth = true, t.cycleDepth
		t.provisional = append(t.provisional, id)
		return false
	}
	for _, inner := range t.provisional[mark:] {
		delete(t.private, inner)
	}
	t.provisional, t.cycleDepth = t.provisional[:mark], noCycle
	if t.metCycle && !t.exhausted {
		f.done, f.cycleDepth = true, noCycle
		return false
	}
	delete(t.private, id)
	return !t.exhausted
}

func (m *Memo[K, V]) share(key K, value V) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, known := m.values[key]; known {
		return first
	}
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
	return value
}
