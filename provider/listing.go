package provider

import (
	"context"
	"io/fs"
	"os"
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
	// ignored holds the single files that git ignores.
	ignored []string
}

func (l *listing) has(path string) bool {
	_, found := slices.BinarySearch(l.paths, path)
	return found
}

func (l *listing) hasUnder(dir string) bool {
	i, _ := slices.BinarySearch(l.paths, dir+"/")
	return i < len(l.paths) && strings.HasPrefix(l.paths[i], dir+"/")
}

func (l *listing) skip(dir, reason string) {
	if path.Base(dir) != "__pycache__" { // there is one in every package, with no source in it
		l.gaps = append(l.gaps, Gap{Path: dir, Reason: reason})
	}
}

const (
	reasonInstalled = "installed or generated files"
	reasonNested    = "a repository of its own"
	reasonIgnored   = "ignored by git"
)

// isInstalledDir reports whether a folder, by its name, holds no one's source.
func isInstalledDir(name string) bool {
	return name == "node_modules" || name == "site-packages" || name == "__pycache__"
}

// isHiddenDir reports whether a folder is one that compilers and test runners pass
// over. Without git's ignore rules, that is the only sign of a tool's own folder.
func isHiddenDir(name string) bool {
	holdsSource := []string{".ci", ".circleci", ".config", ".devcontainer", ".github", ".gitlab", ".husky", ".storybook", ".vitepress", ".vuepress"}
	return strings.HasPrefix(name, ".") && !slices.Contains(holdsSource, name)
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
		case isHiddenDir(entry.Name()):
			l.skip(name, "a hidden folder, outside git")
		default:
			if err := l.walk(ctx, root, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// relativeTo spells an absolute path as snapshots do: from the root if it is under it.
func relativeTo(root, absolute string) string {
	if rel, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return filepath.ToSlash(absolute)
}
