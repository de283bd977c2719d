package txn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newTree(t *testing.T, files map[string]string) *Tree {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	for name, text := range files {
		write(root, name, text)
	}
	return New(root, t.TempDir())
}

func write(root, name, text string) {
	check(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
	check(os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
}

func contents(tree *Tree) string {
	var lines []string
	check(fs.WalkDir(os.DirFS(tree.root), ".", func(name string, entry fs.DirEntry, err error) error {
		if entry.Type().IsRegular() {
			name += "=" + string(must(os.ReadFile(filepath.Join(tree.root, name))))
		}
		lines = append(lines, name)
		return err
	}))
	return strings.Join(lines[1:], " ")
}

func expect(t *testing.T, tree *Tree, want string) {
	t.Helper()
	if got := contents(tree); got != want {
		t.Fatalf("the tree is %q, want %q", got, want)
	}
}

func apply(t *testing.T, tree *Tree, changes ...Change) (*Record, error) {
	return tree.Apply(t.Context(), Request{Label: "test", Changes: func(context.Context) ([]Change, error) { return changes, nil }})
}

func TestRefusedChangesWriteNothing(t *testing.T) {
	tree := newTree(t, map[string]string{"a": "one", "dir/b": "two", ".git/config": "x"})
	check(os.Symlink("a", filepath.Join(tree.root, "link")))
	check(os.Symlink(".git", filepath.Join(tree.root, "door")))
	before := contents(tree)
	for name, test := range map[string]struct {
		change Change
		want   error
	}{
		"absolute":           {create("/c", ""), ErrInvalid},
		"parent":             {create("dir/../../c", ""), ErrInvalid},
		"second spelling":    {edit("./a", "one", "1"), ErrInvalid},
		"git":                {edit(".git/config", "x", "y"), ErrInvalid},
		"git in other case":  {create("dir/.GIT/hooks/pre-commit", ""), ErrInvalid},
		"link":               {edit("link", "one", "1"), ErrInvalid},
		"through a link":     {edit("door/config", "x", "y"), ErrInvalid},
		"folder":             {create("dir", ""), ErrInvalid},
		"under a file":       {create("a/c", ""), ErrInvalid},
		"named twice":        {create("new", "again"), ErrInvalid},
		"under a new file":   {create("new/c", ""), ErrInvalid},
		"other contents":     {edit("a", "uno", "1"), ErrModified},
		"missing":            {remove("c", ""), ErrModified},
		"replacing a file":   {create("a", ""), ErrModified},
		"control characters": {create("c\n", ""), ErrInvalid},
	} {
		if _, err := apply(t, tree, create("new", "text"), test.change); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
		expect(t, tree, before)
	}
}

func TestModesAndHardLinks(t *testing.T) {
	tree := newTree(t, map[string]string{"run": "one", "frozen": "two", "shared": "three"})
	in := func(name string) string { return filepath.Join(tree.root, name) }
	check(errors.Join(os.Chmod(in("run"), 0o751), os.Chmod(in("frozen"), 0o444), os.Link(in("shared"), in("twin"))))
	changes := append(move("run", "bin/run", "one"), edit("frozen", "two", "2"), edit("shared", "three", "3"))
	if notes := must(tree.Check(t.Context(), changes)); !slices.Equal(notes, []Note{{"frozen", true, false}, {"shared", false, true}}) {
		t.Errorf("the notes are %v", notes)
	}
	must(apply(t, tree, changes...))
	expect(t, tree, "bin bin/run=one frozen=2 shared=3 twin=three")
	if run, frozen := must(os.Stat(in("bin/run"))).Mode(), must(os.Stat(in("frozen"))).Mode(); run != 0o751 || frozen != 0o444 {
		t.Errorf("the modes are %v and %v", run, frozen)
	}
	must(tree.Rollback(t.Context(), RollbackRequest{}))
	expect(t, tree, "frozen=two run=one shared=three twin=three")
	if mode := must(os.Stat(in("run"))).Mode(); mode != 0o751 {
		t.Errorf("the mode is %v after the rollback", mode)
	}
}

func TestRollback(t *testing.T) {
	tree := newTree(t, map[string]string{"a": "0", "b": "0"})
	check(os.Mkdir(filepath.Join(tree.root, "empty"), 0o755))
	rollback := func(request RollbackRequest) error {
		_, err := New(tree.root, tree.stateDir).Rollback(t.Context(), request)
		return err
	}
	first := must(apply(t, tree, edit("a", "0", "1"), create("empty/made/c", "1")))
	second := must(apply(t, tree, edit("b", "0", "2")))
	must(apply(t, tree, edit("a", "1", "3")))

	if err := rollback(RollbackRequest{ID: first.ID}); !errors.Is(err, ErrModified) {
		t.Fatalf("a receipt whose file was edited later gave %v", err)
	}
	check(rollback(RollbackRequest{ID: second.ID}))
	expect(t, tree, "a=3 b=0 empty empty/made empty/made/c=1")
	if err := rollback(RollbackRequest{ID: second.ID}); !errors.Is(err, ErrNoRecord) {
		t.Fatalf("a second rollback gave %v", err)
	}
	write(tree.root, "empty/made/c", "by hand")
	if err := rollback(RollbackRequest{ID: first.ID, WithLater: true}); !errors.Is(err, ErrModified) {
		t.Fatalf("drift gave %v", err)
	}
	write(tree.root, "empty/made/c", "1")
	check(rollback(RollbackRequest{ID: first.ID, WithLater: true}))
	expect(t, tree, "a=0 b=0 empty")
	if err := rollback(RollbackRequest{}); !errors.Is(err, ErrNoRecord) {
		t.Fatalf("an empty history gave %v", err)
	}
}

func TestRollbackKeepsFoldersThatGainedFiles(t *testing.T) {
	tree := newTree(t, nil)
	must(apply(t, tree, create("made/a", "1")))
	write(tree.root, "made/mine", "x")
	must(tree.Rollback(t.Context(), RollbackRequest{}))
	expect(t, tree, "made made/mine=x")
}

func TestHistoryIsPruned(t *testing.T) {
	m := newMachine(map[string]string{"a": "0"})
	for i := range keptRecords + 5 {
		must(m.writer().apply("test", []Change{edit("a", fmt.Sprint(i), fmt.Sprint(i+1))}))
	}
	if kept := len(must(m.writer().journal.history())); kept != keptRecords {
		t.Errorf("%d records are kept", kept)
	}
	names := must(m.writer().journal.committed())
	large := m.journal.entries[names[len(names)-3]]
	large.data = append(large.data, make([]byte, keptBytes)...)
	m.writer().journal.prune()
	if kept := must(m.writer().journal.committed()); !slices.Equal(kept, names[len(names)-2:]) {
		t.Errorf("past the size limit, %v are kept", kept)
	}
}

func TestUnreadableRecordsAreReportedAndKept(t *testing.T) {
	for name, damage := range map[string]func(string) string{
		"corrupt": func(record string) string { return strings.Replace(record, `"label"`, `"lapel"`, 1) },
		"newer":   func(record string) string { return strings.Replace(record, "journal 1", "journal 2", 1) },
	} {
		t.Run(name, func(t *testing.T) {
			tree := newTree(t, map[string]string{"a": "0"})
			must(apply(t, tree, edit("a", "0", "1")))
			dir := must(tree.journalDir())
			damaged := damage(string(must(os.ReadFile(filepath.Join(dir, "000000000001.txn")))))
			write(dir, "000000000001.txn", damaged)

			if fault := must(tree.History(t.Context()))[0].Fault; !errors.Is(fault, ErrUnreadable) || !strings.Contains(fault.Error(), name) {
				t.Errorf("the history says %v", fault)
			}
			must(apply(t, tree, edit("a", "1", "2")))
			must(tree.Rollback(t.Context(), RollbackRequest{}))
			if _, err := tree.Rollback(t.Context(), RollbackRequest{}); !errors.Is(err, ErrUnreadable) {
				t.Errorf("rolling it back gave %v", err)
			}

			write(dir, pendingName, damaged)
			if _, err := apply(t, tree, edit("a", "1", "2")); !errors.Is(err, ErrUnrecovered) {
				t.Errorf("writing over it gave %v", err)
			}
			if kept := must(os.ReadFile(must(tree.Resolve(t.Context())).Backups)); string(kept) != damaged {
				t.Error("the record was not kept")
			}
			must(apply(t, tree, edit("a", "1", "2")))
		})
	}
}

func TestJournalBelongsToTheDirectoryNotItsPath(t *testing.T) {
	tree := newTree(t, map[string]string{"a": "0"})
	must(apply(t, tree, edit("a", "0", "1")))
	if mode := must(os.Stat(must(tree.journalDir()))).Mode().Perm(); mode != 0o700 {
		t.Errorf("the journal's mode is %v", mode)
	}
	check(os.Rename(tree.root, filepath.Join(t.TempDir(), "old")))
	write(tree.root, "a", "1")
	if _, err := tree.Rollback(t.Context(), RollbackRequest{}); !errors.Is(err, ErrNoRecord) {
		t.Errorf("a new directory at the same path gave %v", err)
	}
}

func TestLocksExcludeRelativesButNotSiblings(t *testing.T) {
	t.Parallel()
	parent := newTree(t, map[string]string{"left/a": "", "right/a": ""})
	left, right := New(filepath.Join(parent.root, "left"), t.TempDir()), New(filepath.Join(parent.root, "right"), t.TempDir())
	for name, test := range map[string]struct {
		holder, other *Tree
		want          error
	}{
		"same":    {left, left, ErrBusy},
		"parent":  {left, parent, ErrBusy},
		"child":   {parent, left, ErrBusy},
		"sibling": {left, right, nil},
	} {
		check(test.holder.locked(t.Context(), func(*writer) error {
			if _, err := test.other.Recover(t.Context()); !errors.Is(err, test.want) {
				t.Errorf("%s: got %v, want %v", name, err, test.want)
			}
			return nil
		}))
	}
}

func TestInterruptedRelativeBlocksWrites(t *testing.T) {
	parent := newTree(t, map[string]string{"child/a": "0"})
	child := New(filepath.Join(parent.root, "child"), parent.stateDir)
	must(apply(t, parent, edit("child/a", "0", "1")))
	dir := must(parent.journalDir())
	check(os.Rename(filepath.Join(dir, "000000000001.txn"), filepath.Join(dir, pendingName)))

	if _, err := apply(t, child, edit("a", "1", "2")); !errors.Is(err, ErrUnrecovered) {
		t.Fatalf("the child's write gave %v", err)
	}
	must(parent.Recover(t.Context()))
	must(apply(t, child, edit("a", "0", "2")))
}

func TestLargeTransaction(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	var changes []Change
	for i := range 5000 {
		name := fmt.Sprintf("dir%d/file%d", i%50, i)
		files[name] = name
		changes = append(changes, edit(name, name, "new"))
	}
	tree := newTree(t, files)
	before := contents(tree)
	must(apply(t, tree, changes...))
	if changed := strings.Count(contents(tree), "=new"); changed != len(changes) {
		t.Fatalf("%d files changed", changed)
	}
	must(tree.Rollback(t.Context(), RollbackRequest{}))
	expect(t, tree, before)
}

// The fixture holds an apply that was committed and a later one that was
// interrupted. Every release must open it.
func TestVersion1Journal(t *testing.T) {
	tree := newTree(t, map[string]string{"main": "third", "new/run": "script", "notes": "second"})
	dir := must(tree.journalDir())
	check(os.CopyFS(dir, os.DirFS("testdata/v1")))

	if recovery := must(tree.Recover(t.Context())); !slices.Equal(recovery.Restored, []string{"main"}) {
		t.Errorf("recovery gave %+v", recovery)
	}
	expect(t, tree, "main=second new new/run=script notes=second")
	if history := must(tree.History(t.Context())); len(history) != 1 || history[0].Label != "move the script" {
		t.Errorf("the history is %+v", history)
	}
	must(tree.Rollback(t.Context(), RollbackRequest{}))
	expect(t, tree, "main=first\r\n\xff old old/run=script")
	if mode := must(os.Stat(filepath.Join(tree.root, "old/run"))).Mode(); mode != 0o755 {
		t.Errorf("the mode is %v", mode)
	}
}

func FuzzRecord(f *testing.F) {
	for _, name := range []string{"000000000001.txn", pendingName} {
		f.Add(must(os.ReadFile(filepath.Join("testdata/v1", name))), true)
	}
	f.Fuzz(func(t *testing.T, record []byte, rehash bool) {
		// Mending the hash lets changes to the header reach the code behind it.
		if lines := strings.SplitAfterN(string(record), "\n", 3); rehash && len(lines) == 3 {
			record = fmt.Appendf(nil, firstLine+"%s%s", formatVersion, hexHash(*hash(lines[1])), lines[1], lines[2])
		}
		m := newMachine(map[string]string{"main": "third", "bystander": "mine"})
		m.journal.entries[pendingName] = &inode{data: record}
		_, err := m.writer().recover()
		if err != nil && m.journal.entries[pendingName] == nil {
			t.Errorf("the record is gone, after %v", err)
		}
		if !strings.Contains(listing(m.tree), `bystander -rw-r--r-- "mine"`) {
			t.Errorf("a file was lost:\n%s", listing(m.tree))
		}
	})
}
