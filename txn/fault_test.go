package txn

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func hash(text string) *[sha256.Size]byte { return new(sha256.Sum256([]byte(text))) }

func edit(path, before, after string) Change {
	return Change{Path: path, Before: hash(before), Content: []byte(after)}
}

func create(path, text string) Change { return Change{Path: path, Content: []byte(text)} }

func remove(path, before string) Change {
	return Change{Path: path, Before: hash(before), Remove: true}
}

func move(from, to, text string) []Change {
	return []Change{remove(from, text), {Path: to, Content: []byte(text), MovedFrom: from}}
}

type scenario struct {
	name          string
	before, after map[string]string
	changes       []Change
	ignoresCase   bool
}

var scenarios = []scenario{{
	name:    "edit",
	before:  map[string]string{"a": "one", "lib/b 755": "two", "other": "x"},
	changes: []Change{edit("a", "one", "1"), edit("lib/b", "two", "2")},
	after:   map[string]string{"a": "1", "lib/b 755": "2", "other": "x"},
}, {
	name:    "create",
	before:  map[string]string{"a": "one"},
	changes: []Change{create("new/deep/b", "two"), create("empty", "")},
	after:   map[string]string{"a": "one", "new/deep/b": "two", "empty": ""},
}, {
	name:    "delete",
	before:  map[string]string{"old/deep/a 400": "one", "lib/b": "two", "lib/c": "three"},
	changes: []Change{remove("old/deep/a", "one"), remove("lib/b", "two")},
	after:   map[string]string{"lib/c": "three"},
}, {
	name:    "rename and edit",
	before:  map[string]string{"old/run 755": "one", "main": "old"},
	changes: append(move("old/run", "new/run", "one"), edit("main", "old", "new")),
	after:   map[string]string{"new/run 755": "one", "main": "new"},
}, {
	name:        "case-only rename where case is ignored",
	before:      map[string]string{"lib/box": "one"},
	changes:     move("lib/box", "lib/Box", "one"),
	after:       map[string]string{"lib/Box": "one"},
	ignoresCase: true,
}}

// An operation is an apply or a rollback, from a machine that is ready for it.
type operation struct {
	name          string
	start         *machine
	run           func(*writer) (*Record, error)
	before, after string
}

func operations(t *testing.T) (all []operation) {
	for _, s := range scenarios {
		start := newMachine(s.before)
		start.ignoresCase = s.ignoresCase
		before, after := listing(start.tree), listing(newMachine(s.after).tree)
		apply := func(w *writer) (*Record, error) { return w.apply("test", s.changes) }
		applied := start.reboot(keepAll)
		if _, err := apply(applied.writer()); err != nil {
			t.Fatalf("%s: %v", s.name, err)
		}
		rollback := func(w *writer) (*Record, error) { return w.rollback(RollbackRequest{}) }
		all = append(all,
			operation{s.name + "/apply", start, apply, before, after},
			operation{s.name + "/rollback", applied, rollback, after, before})
	}
	return all
}

// eachFault runs an operation with its first step failing, then its second, until none does.
func (op operation) eachFault(fault error, sticky bool, check func(m *machine, step int, committed bool)) {
	for step := 1; ; step++ {
		m := op.start.reboot(keepAll)
		m.faultAt, m.fault, m.sticky = step, fault, sticky
		record, err := op.run(m.writer())
		reached := m.ops >= step
		check(m, step, err == nil && record.Fault == nil)
		if !reached {
			return
		}
	}
}

// settled recovers a machine, and checks that its tree is whole and agrees with its history.
func (op operation) settled(t *testing.T, m *machine, committed bool, when string) {
	t.Helper()
	w := m.writer()
	if _, err := w.recover(); err != nil {
		t.Fatalf("%s: recovery failed: %v", when, err)
	}
	was, _ := op.start.restart().writer().journal.history()
	now, err := w.journal.history()
	if err != nil {
		t.Fatal(err)
	}
	want := op.before
	if committed || len(now) > len(was) {
		want = op.after
	}
	if committed && len(now) == len(was) {
		t.Fatalf("%s: the commit was lost", when)
	}
	for _, tree := range []*inode{m.tree, m.reboot(keepNone).tree} {
		if got := listing(tree); got != want {
			t.Fatalf("%s: the tree is\n%s\nwant\n%s", when, got, want)
		}
	}
}

func losses(seed int) map[string]loss {
	return map[string]loss{"nothing": keepAll, "everything": keepNone, "some": keepSome(seed), "other parts": keepSome(-seed)}
}

func TestEachOperationFails(t *testing.T) {
	for _, op := range operations(t) {
		t.Run(op.name, func(t *testing.T) {
			for _, fault := range []error{syscall.ENOSPC, syscall.EACCES, syscall.EIO} {
				op.eachFault(fault, false, func(m *machine, step int, committed bool) {
					when := fmt.Sprintf("%v at step %d", fault, step)
					// One failure is taken back at once, without waiting for a recovery.
					if got := listing(m.tree); got != op.before && got != op.after {
						t.Fatalf("%s: the tree is torn:\n%s", when, got)
					}
					op.settled(t, m.reboot(keepNone), committed, when+", then a crash")
					op.settled(t, m.restart(), committed, when)
				})
			}
		})
	}
}

func TestCrashAtEachStep(t *testing.T) {
	for _, op := range operations(t) {
		t.Run(op.name, func(t *testing.T) {
			op.eachFault(errCrashed, true, func(m *machine, step int, committed bool) {
				for lost, keep := range losses(step) {
					op.settled(t, m.reboot(keep), committed, fmt.Sprintf("a crash at step %d that loses %s", step, lost))
				}
			})
		})
	}
}

func TestRecoveryItselfFailsOrCrashes(t *testing.T) {
	for _, op := range operations(t) {
		t.Run(op.name, func(t *testing.T) {
			t.Parallel()
			op.eachFault(errCrashed, true, func(crashed *machine, first int, committed bool) {
				for second, reached := 1, true; reached; second++ {
					for _, sticky := range []bool{true, false} {
						m := crashed.reboot(keepSome(first))
						m.faultAt, m.fault, m.sticky = second, syscall.EIO, sticky
						_, _ = m.writer().recover()
						reached = m.ops >= second
						when := fmt.Sprintf("a crash at step %d, and a fault at step %d of recovery", first, second)
						op.settled(t, m.reboot(keepSome(second)), committed, when)
					}
				}
			})
		})
	}
}

// A kill loses nothing, but leaves changes unsynced for a later power failure to take.
func TestKillThenRecoveryThenCrash(t *testing.T) {
	for _, op := range operations(t) {
		op.eachFault(errCrashed, true, func(killed *machine, step int, committed bool) {
			m := killed.restart()
			if _, err := m.writer().recover(); err != nil {
				t.Fatal(err)
			}
			for lost, keep := range losses(step) {
				op.settled(t, m.reboot(keep), committed, fmt.Sprintf("%s: a kill at step %d, then a crash that loses %s", op.name, step, lost))
			}
		})
	}
}

func TestEditAfterCrashIsNeverOverwritten(t *testing.T) {
	op, stopped := operations(t)[0], 0
	op.eachFault(errCrashed, true, func(crashed *machine, step int, _ bool) {
		m := crashed.reboot(keepAll)
		if m.journal.entries[pendingName] == nil {
			return
		}
		stopped++
		m.put("a", "typed by hand")
		edited := listing(m.tree)
		var blamed *PathsError
		if _, err := m.writer().recover(); !errors.Is(err, ErrUnrecovered) || !errors.As(err, &blamed) || blamed.Paths[0] != "a" {
			t.Fatalf("step %d: recovery gave %v", step, err)
		}
		if listing(m.tree) != edited {
			t.Fatalf("step %d: a recovery that stopped changed the tree", step)
		}
		recovery, err := m.writer().resolve()
		if err != nil || len(recovery.Kept) != 1 {
			t.Fatalf("step %d: resolve gave %+v, %v", step, recovery, err)
		}
		m = m.reboot(keepNone)
		want := newMachine(map[string]string{"a": "typed by hand", "lib/b 755": "two", "other": "x"})
		if got := listing(m.tree); got != listing(want.tree) {
			t.Fatalf("step %d: the tree is\n%s", step, got)
		}
		if saved := listing(m.journal); !strings.Contains(saved, "originals-"+recovery.ID+`/a -rw------- "one"`) {
			t.Fatalf("step %d: the original is not saved:\n%s", step, saved)
		}
	})
	if stopped == 0 {
		t.Fatal("no crash left a pending transaction")
	}
}

func TestEditDuringWriteIsNeverOverwritten(t *testing.T) {
	m := newMachine(scenarios[0].before)
	m.before = func(op, name string) {
		if op == "rename" && name == "a" {
			m.before = nil
			m.put("lib/b 755", "saved by an editor")
		}
	}
	if _, err := m.writer().apply("test", scenarios[0].changes); !errors.Is(err, ErrModified) {
		t.Fatalf("apply gave %v", err)
	}
	want := newMachine(map[string]string{"a": "one", "lib/b 755": "saved by an editor", "other": "x"})
	if got := listing(m.tree); got != listing(want.tree) || m.journal.entries[pendingName] != nil {
		t.Fatalf("the tree is\n%s\nand the journal\n%s", got, listing(m.journal))
	}
}
