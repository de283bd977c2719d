package provider

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Gap is a tree under the root whose files a snapshot does not list.
type Gap struct {
	Path   string
	Reason string
	// Unreadable is true where the tree belongs to the repository, but could not
	// be entered.
	Unreadable bool
}

// A listing is the repository's files at one moment. Some may not exist: git
// lists a deleted file until the deletion is staged.
type listing struct {
	paths []string // sorted
	gaps  []Gap
}

func (l *listing) has(path string) bool {
	_, found := slices.BinarySearch(l.paths, path)
	return found
}

func (l *listing) skip(path, reason string) {
	l.gaps = append(l.gaps, Gap{Path: path, Reason: reason})
}

const (
	reasonInstalled = "installed or generated files"
	reasonNested    = "a repository of its own"
)

// isInstalledDir reports whether a folder, by its name, holds no one's source.
func isInstalledDir(name string) bool {
	return name == "node_modules" || name == "site-packages" || name == "__pycache__"
}

// isInstalledMark reports whether a file marks its folder as an environment or a cache.
func isInstalledMark(name string) bool { return name == "pyvenv.cfg" || name == "CACHEDIR.TAG" }

func listFiles(ctx context.Context, root string) (*listing, error) {
	list := listWithGit(ctx, root)
	if len(list.paths) == 0 {
		list = &listing{}
		if err := list.walk(ctx, root, "."); err != nil {
			return nil, err
		}
	}
	slices.Sort(list.paths)
	list.paths = slices.Compact(list.paths) // a file in a merge conflict is listed once for each side
	slices.SortFunc(list.gaps, func(a, b Gap) int { return strings.Compare(a.Path, b.Path) })
	list.gaps = slices.Compact(list.gaps)
	return list, ctx.Err()
}

func insideGitRepository(dir string) bool {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return false
		}
		dir = parent
	}
}

// listWithGit returns an empty listing where git is missing or has no answer.
func listWithGit(ctx context.Context, root string) *listing {
	list := &listing{}
	if !insideGitRepository(root) {
		return list
	}
	// A repository's own configuration could name any program as its monitor.
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false",
		"ls-files", "-z", "-co", "--exclude-standard", "-t", "--stage")
	git.Dir = root
	// A git hook's environment points at the hook's own repository.
	git.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	var complaints bytes.Buffer
	git.Stderr = &complaints
	out, err := git.Output()
	if err != nil {
		return list
	}
	var untracked []string
	for row := range strings.SplitSeq(string(out), "\x00") {
		tag, rest, _ := strings.Cut(row, " ")
		switch tag {
		case "":
		case "?":
			untracked = append(untracked, rest)
		default:
			list.addTracked(root, tag, rest)
		}
	}
	list.addUntracked(root, untracked)
	for line := range strings.Lines(complaints.String()) {
		list.gaps = append(list.gaps, Gap{Path: ".", Reason: "git: " + strings.TrimSpace(line), Unreadable: true})
	}
	return list
}

// addTracked takes a row of the form "MODE HASH STAGE\tPATH".
func (l *listing) addTracked(root, tag, row string) {
	_, name, _ := strings.Cut(row, "\t")
	switch {
	case strings.HasPrefix(row, "160000"):
		l.skip(name, reasonNested)
	case strings.HasPrefix(row, "120000"):
		l.addLink(root, name)
	case tag == "S" && !exists(filepath.Join(root, name)):
		l.skip(path.Dir(name), "left out of the sparse checkout")
	default:
		l.paths = append(l.paths, name)
	}
}

// addUntracked leaves out installed trees that no ignore rule covers yet.
func (l *listing) addUntracked(root string, names []string) {
	marked := map[string]bool{}
	for _, name := range names {
		if isInstalledMark(path.Base(name)) {
			marked[path.Dir(name)] = true
		}
	}
	for _, name := range names {
		installed := ""
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if marked[dir] || isInstalledDir(path.Base(dir)) {
				installed = dir
			}
		}
		switch {
		case installed != "":
			l.skip(installed, reasonInstalled)
		case strings.HasSuffix(name, "/"):
			l.skip(strings.TrimSuffix(name, "/"), reasonNested)
		case path.Ext(name) == "":
			l.addLink(root, name)
		default:
			l.paths = append(l.paths, name)
		}
	}
}

// addLink lists what may be a link. One to a folder is not followed: the folder
// is listed under its own name, or is outside the repository.
func (l *listing) addLink(root, name string) {
	absolute := filepath.Join(root, name)
	if info, err := os.Stat(absolute); err != nil || !info.IsDir() {
		l.paths = append(l.paths, name)
	} else if target, err := filepath.EvalSymlinks(absolute); err != nil || filepath.IsAbs(relativeTo(root, target)) {
		l.skip(name, "a link to a folder outside the repository")
	}
}

func (l *listing) walk(ctx context.Context, root, dir string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(root, dir))
	switch {
	case err != nil && dir == ".":
		return err
	case err != nil:
		l.gaps = append(l.gaps, Gap{Path: dir, Reason: err.Error(), Unreadable: !os.IsNotExist(err)})
		return nil
	case dir != "." && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isInstalledMark(e.Name()) }):
		l.skip(dir, reasonInstalled)
		return nil
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case entry.Name() == ".git" || entry.Name() == ".hg" || entry.Name() == ".svn":
		case entry.Type()&fs.ModeSymlink != 0:
			l.addLink(root, name)
		case !entry.IsDir():
			l.paths = append(l.paths, name)
		case isInstalledDir(entry.Name()):
			l.skip(name, reasonInstalled)
		default:
			if err := l.walk(ctx, root, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func exists(absolute string) bool {
	_, err := os.Lstat(absolute)
	return err == nil
}

// relativeTo spells an absolute path as snapshots do: from the root if it is under it.
func relativeTo(root, absolute string) string {
	if rel, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return filepath.ToSlash(absolute)
}
