//go:build unix

package refactor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

const (
	declaration = "def size(): pass\n"
	use         = "from core import size\n"
	renamedUse  = "from core import width\n"
)

// eachListing runs a test on a plain folder, on untracked files and on tracked ones.
func eachListing(t *testing.T, files tree, prepare func(project), test func(project)) {
	for _, listing := range []string{"no git", "untracked", "tracked"} {
		t.Run(listing, func(t *testing.T) {
			p := newProject(t, files)
			p.write("core.py", declaration)
			prepare(p)
			if listing != "no git" {
				p.git("init", "-q")
			}
			if listing == "tracked" {
				p.git("add", "-A")
			}
			test(p)
		})
	}
}

func TestEveryOtherByteStays(t *testing.T) {
	files := tree{
		"latin 1.py":     "# -*- coding: latin-1 -*-\n# caf\xe9\n" + use + "print('\xe9', size)",
		"größe/漢字.py":    "\uFEFF" + use,
		"mixed.py":       "import os\r\nfrom core import size\n\r\nif size:\r\n\tsize()\r\n",
		"-leading.py":    use,
		"$(touch x)*.py": use,
	}
	eachListing(t, files, func(project) {}, func(p project) {
		if plan := p.rename("core.py#size", "width"); !plan.Complete() {
			p.Error(doubts(plan))
		}
		for name, text := range files {
			p.expect(name, strings.ReplaceAll(text, "size", "width"))
		}
		must(p.Journal().Rollback(p.Context(), ""))
		for name, text := range files {
			p.expect(name, text)
		}
	})
}

func TestLinks(t *testing.T) {
	outside := newProject(t, tree{"user.py": use, "dir/user.py": use})
	eachListing(t, tree{"user.py": "from alias import size\n"}, func(p project) {
		for name, target := range map[string]string{
			"alias.py": "core.py", "self": ".", "dangling.py": "nowhere.py", "loop.py": "loop.py",
			"far.py": outside.path("user.py"), "away": outside.path("dir"), "away.d": outside.path("dir"),
		} {
			check(os.Symlink(target, p.path(name)))
		}
	}, func(p project) {
		plan := p.rename("core.py#size", "width")
		p.expect("user.py", "from alias import width\n")
		wantIn(p, doubts(plan), "far.py:1:18 SOURCE_UNAVAILABLE")
		wantIn(p, plan.NotSearched, "Path:away ", "Path:away.d ")
		if target := must(os.Readlink(p.path("alias.py"))); target != "core.py" || strings.Contains(doubts(plan), "loop.py") {
			p.Errorf("the link leads to %s, and these are uncertain:\n%s", target, doubts(plan))
		}
		outside.expect("user.py", use)
	})
}

func TestFileSwappedForALinkAfterThePreview(t *testing.T) {
	p := newProject(t, tree{"lib/core.py": declaration})
	token := p.preview("size", "width")
	moved := filepath.Join(t.TempDir(), "lib")
	check(os.Rename(p.path("lib"), moved))
	check(os.Symlink(moved, p.path("lib")))
	refused(t, second(p.Apply(t.Context(), token)), refactor.StatusStale)
	p.expect("lib/core.py", declaration)
}

func TestModesAndHardLinksAreKeptOrNamed(t *testing.T) {
	p := newProject(t, tree{"core.py": declaration, "frozen.py": use, "run.py": use})
	check(os.Chmod(p.path("frozen.py"), 0o444))
	check(os.Chmod(p.path("run.py"), 0o755))
	check(os.Link(p.path("core.py"), p.path("core.bak")))
	wantIn(t, p.rename("core.py#size", "width").Warnings, "READ_ONLY_FILE Path:frozen.py", "HARD_LINKED_FILE Path:core.py")
	p.expect("frozen.py", renamedUse)
	p.expect("core.bak", declaration)
	wantIn(t, must(os.Stat(p.path("run.py"))).Mode(), "-rwxr-xr-x")
	wantIn(t, must(os.Stat(p.path("frozen.py"))).Mode(), "-r--r--r--")
}

func TestFilesThatCannotBeAnalysedAreListed(t *testing.T) {
	p := newProject(t, tree{
		"core.py":     declaration,
		"wide.py":     "\xff\xfe" + strings.Join(strings.Split(use, ""), "\x00") + "\x00",
		"wide2.py":    "\xff\xfex\x00",
		"unmarked.py": strings.Join(strings.Split(use, ""), "\x00") + "\x00",
		"merge.py":    use + "<<<<<<< ours\nsize(1\n=======\nsize(2\n>>>>>>> theirs\n",
		"deep.py":     use + strings.Repeat("(", 30_000) + "size" + strings.Repeat(")", 30_000),
		"huge.py":     use,
	})
	check(os.Truncate(p.path("huge.py"), provider.MaxFileSize+1))
	check(syscall.Mkfifo(p.path("pipe.py"), 0o644))
	plan := p.plan("core.py#size", "width")
	wantIn(t, doubts(plan), "wide.py SOURCE_UNAVAILABLE", "unmarked.py SOURCE_UNAVAILABLE", "UTF-16", "merge.py:3:1 PARSE_ERROR", "merge.py:5:1 PARSE_ERROR",
		"deep.py:1:18 SOURCE_UNAVAILABLE", "20000 levels", "huge.py SOURCE_UNAVAILABLE", "32 MiB", "pipe.py SOURCE_UNAVAILABLE")
	if strings.Contains(doubts(plan), "wide2.py") {
		t.Error("a file without the name is listed")
	}
	wantIn(t, refused(t, second(p.try("wide.py:1:1", "x")), refactor.StatusSourceUnavailable).Reason, "UTF-16")
	wantIn(t, refused(t, second(newProject(t, tree{"wide.py": "\xff\xfex\x00"}).try("x", "y")), refactor.StatusNotFound).Reason, "UTF-16")
}

func TestBareCREndsALine(t *testing.T) {
	for path, source := range (tree{
		"core.py": "def spare():\r    pass\rdef size():\r    return 1  # size\r\rprint(size())\r",
		"core.ts": "function spare() {} // none\rfunction size() {} // size\rsize()\rexport {}\r",
	}) {
		p := newProject(t, tree{path: source})
		if plan := p.rename(path+"#size", "width"); !plan.Complete() || plan.EditCount() != 2 {
			t.Errorf("%s: %d edits, and uncertain:\n%s", path, plan.EditCount(), doubts(plan))
		}
		_, err := p.Delete(t.Context(), refactor.DeleteRequest{Symbol: path + "#spare"})
		wantIn(t, refused(t, err, refactor.StatusSourceUnavailable).Reason, "CR alone")
	}
}

func TestMinifiedBundle(t *testing.T) {
	var bundle strings.Builder
	bundle.WriteString(`import{size}from"./core.js";`)
	for i := range 5000 {
		fmt.Fprintf(&bundle, "function f%d(size){return size}var v%[1]d=size(é);", i)
	}
	p := newProject(t, tree{"core.js": "export function size() {}\n", "bundle.min.js": bundle.String()})
	if plan := p.rename("core.js#size", "width"); !plan.Complete() || plan.EditCount() != 5002 {
		t.Errorf("%d edits, and uncertain:\n%s", plan.EditCount(), doubts(plan))
	}
}

func TestTreesThatAreNotSearchedAreNamed(t *testing.T) {
	p := newProject(t, tree{
		"core.py": declaration, "user.py": use, "deleted.py": use, ".gitignore": "ignored/\n*.pyc\n", "ignored/user.py": use, "core.pyc": "",
		"nested/user.py": use, "module/user.py": use, "env/pyvenv.cfg": "", "env/user.py": use, "web/node_modules/user.py": use,
	})
	p.git("init", "-q")
	p.git("init", "-q", "nested")
	p.git("add", "deleted.py")
	p.git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",module")
	check(os.Remove(p.path("deleted.py")))
	plan := p.plan("core.py#size", "width")
	if edited(plan) != "core.py user.py" || !plan.Complete() {
		t.Errorf("it edits %s, with these uncertain:\n%s", edited(plan), doubts(plan))
	}
	wantIn(t, plan.NotSearched, "Path:nested ", "Path:module ", "Path:env ", "Path:web/node_modules ", "Path:ignored ")
	refused(t, second(p.try("ignored/user.py:1:18", "x")), refactor.StatusBlocked)
}

func TestHiddenFoldersWithoutGit(t *testing.T) {
	plan := newProject(t, tree{"core.py": declaration, ".cache/user.py": use, ".github/user.py": use}).plan("core.py#size", "width")
	wantIn(t, plan.NotSearched, "Path:.cache ")
	wantIn(t, edited(plan)+doubts(plan), ".github/user.py")
}

func TestIgnoredSourceFileIsNamed(t *testing.T) {
	p := newProject(t, tree{"core.py": declaration, ".gitignore": "local_settings.py\n*.log\n", "local_settings.py": use, "run.log": use})
	p.git("init", "-q")
	if plan := p.plan("core.py#size", "width"); len(plan.NotSearched) != 1 || plan.NotSearched[0].Path != "local_settings.py" {
		t.Errorf("not searched: %v", plan.NotSearched)
	}
}

func TestLinkedWorktreeIsARepositoryOfItsOwn(t *testing.T) {
	p := newProject(t, tree{"core.py": declaration})
	p.git("init", "-q")
	p.git("add", "-A")
	p.git("-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "-qm", "start")
	p.git("worktree", "add", "-q", "side")
	side := project{t, must(p.Repository(t.Context(), "side"))}
	side.rename("size", "width")
	p.expect("core.py", declaration)
	refused(t, second(p.Journal().Rollback(t.Context(), "")), refactor.StatusNoChange)
	wantIn(t, p.rename("size", "height").NotSearched, "Path:side ")
	side.expect("core.py", "def width(): pass\n")
}

func TestCaseOnlyRename(t *testing.T) {
	p := newProject(t, tree{"Cargo.toml": "[package]\nname = \"app\"\n", "src/main.rs": "mod parts;\nfn main() {}\n", "src/parts.rs": "\n"})
	p.rename("parts", "Parts")
	wantIn(t, must(os.ReadDir(p.path("src"))), "[- Parts.rs - main.rs]")
	must(p.Journal().Rollback(t.Context(), ""))
	wantIn(t, must(os.ReadDir(p.path("src"))), "[- main.rs - parts.rs]")
}

func TestFileThatComesAndGoes(t *testing.T) {
	p := newProject(t, tree{"core.py": declaration})
	done := make(chan struct{})
	var flicker sync.WaitGroup
	flicker.Go(func() {
		for i := 0; i < 100_000; i++ {
			select {
			case <-done:
				return
			default:
				p.write("next.tmp", use)
				check(os.Rename(p.path("next.tmp"), p.path("user.py")))
				check(os.Remove(p.path("user.py")))
			}
		}
	})
	for range 200 {
		if plan := p.plan("core.py#size", "width"); !plan.Complete() || plan.EditCount() != len(plan.Files) {
			t.Errorf("%s%s", plan.Diff(), doubts(plan))
		}
	}
	close(done)
	flicker.Wait()
}

func TestPlanOfFiveThousandFiles(t *testing.T) {
	p := newProject(t, tree{"core.py": declaration})
	for i := range 4999 {
		p.write(fmt.Sprintf("part%d/user%d.py", i%50, i), use)
	}
	if plan := p.rename("core.py#size", "width"); len(plan.Files) != 5000 || !plan.Complete() {
		t.Fatalf("%d files, and uncertain:\n%s", len(plan.Files), doubts(plan))
	}
	p.expect("part48/user4998.py", renamedUse)
	if restored := len(must(p.Journal().Rollback(t.Context(), "")).Paths()); restored != 5000 {
		t.Errorf("%d files were restored", restored)
	}
	p.expect("part48/user4998.py", use)
}

func TestPlanPastTheLimitIsRefused(t *testing.T) {
	plan := &refactor.Plan{Creates: make([]refactor.Create, refactor.MaxPlanFiles+1)}
	wantIn(t, refused(t, second(newProject(t, nil).Preview(t.Context(), plan)), refactor.StatusInvalidPlan), "at most")
}
