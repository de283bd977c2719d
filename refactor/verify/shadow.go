package verify

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A shadow is a private copy of the repository, and a scratch folder beside it.
type shadow struct{ top, root, scratch string }

func within(outer, inner string) (rel string, ok bool) {
	rel, err := filepath.Rel(outer, inner)
	return rel, err == nil && filepath.IsLocal(rel)
}

// shadowHome returns a folder for copies that is outside the repository, and, if it
// can, has none of the ambient files above it. It names one that it could not avoid.
func shadowHome(root string, ambient []string) (home, intruder string, err error) {
	cache, _ := os.UserCacheDir() // it is only a second choice
	for _, candidate := range []string{os.TempDir(), cache, "/var/tmp"} {
		candidate, err := filepath.EvalSymlinks(candidate)
		if _, inside := within(root, candidate); err != nil || inside || !filepath.IsAbs(candidate) {
			continue
		}
		found := findAbove(candidate, ambient)
		if found == "" {
			return candidate, "", nil
		} else if home == "" {
			home, intruder = candidate, found
		}
	}
	if home == "" {
		err = errors.New("there is no temporary folder outside the repository; set TMPDIR")
	}
	return home, intruder, err
}

func findAbove(dir string, names []string) string {
	for ; ; dir = filepath.Dir(dir) {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// claim makes an empty folder for a copy. With samePath it is the first that is free
// of a few which a repository always gets. Making the folder is what locks it, so one
// that is in use, or that a killed process left, is passed over.
func claim(original, home string, samePath bool) (string, error) {
	const slots = 8
	digest := sha256.Sum256(fmt.Append(nil, os.Getuid(), original))
	for slot := 0; samePath && slot < slots; slot++ {
		if top := filepath.Join(home, fmt.Sprintf("tenon-verify-%x-%d", digest[:6], slot)); os.Mkdir(top, 0o700) == nil {
			return top, nil
		}
	}
	return os.MkdirTemp(home, "tenon-verify-")
}

// newShadow copies the repository. After an error, nothing is left.
func newShadow(ctx context.Context, original, home string, samePath bool) (*shadow, error) {
	top, err := claim(original, home, samePath)
	if err != nil {
		return nil, err
	}
	s := &shadow{top, filepath.Join(top, "tree", filepath.Base(original)), filepath.Join(top, "scratch")}
	c := &copier{ctx: ctx, trees: [][2]string{{original, s.root}}, outside: filepath.Join(top, "linked")}
	c.files.SetLimit(8)
	err = errors.Join(os.Mkdir(s.scratch, 0o700), os.MkdirAll(filepath.Dir(s.root), 0o700), os.Mkdir(c.outside, 0o700))
	if err == nil {
		err = c.copyDir(original, s.root)
	}
	if err = errors.Join(err, c.files.Wait()); err != nil {
		return nil, errors.Join(fmt.Errorf("the repository could not be copied: %w", err), s.remove())
	}
	return s, nil
}

// remove deletes the copy, whatever the tests made read-only.
func (s *shadow) remove() error {
	if os.RemoveAll(s.top) == nil {
		return nil
	}
	_ = filepath.WalkDir(s.top, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // the removal reports what this could not mend
		}
		return nil
	})
	return os.RemoveAll(s.top)
}

// apply makes the copy hold the change.
func (s *shadow) apply(files []*changedFile) error {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return err
	}
	defer root.Close()
	modes := make([]fs.FileMode, len(files))
	for i, f := range files {
		if modes[i] = 0o644; f.from == "" {
			continue
		}
		if info, err := root.Stat(f.from); err == nil {
			modes[i] = info.Mode().Perm()
		}
		if err := root.Remove(f.from); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for i, f := range files {
		if f.mode != 0 {
			modes[i] = f.mode
		}
		if f.to != "" {
			if err := errors.Join(root.MkdirAll(filepath.Dir(f.to), 0o755), root.WriteFile(f.to, f.now, modes[i]|0o200)); err != nil {
				return err
			}
		}
	}
	return nil
}

// A copier copies trees so that no path in the copy leads back to them.
type copier struct {
	ctx   context.Context
	files errgroup.Group
	// trees pairs each tree with its copy. Those that links lead to go in outside.
	trees   [][2]string
	outside string
}

func (c *copier) copyDir(from, to string) error {
	entries, err := os.ReadDir(from)
	if err = errors.Join(err, c.ctx.Err()); err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch {
		case entry.Name() == ".git" || entry.IsDir() && isCache(source):
		case entry.IsDir():
			err = c.copyDir(source, target)
		case entry.Type()&fs.ModeSymlink != 0:
			err = c.copyLink(source, target)
		case entry.Type().IsRegular():
			c.files.Go(func() error { return copyFile(source, target) })
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// isCache reports whether a folder declares that it can be made again. Some tools
// put the same tag in a virtual environment, which cannot.
func isCache(dir string) bool {
	_, tagErr := os.Lstat(filepath.Join(dir, "CACHEDIR.TAG"))
	_, environmentErr := os.Lstat(filepath.Join(dir, "pyvenv.cfg"))
	return tagErr == nil && environmentErr != nil
}

func (c *copier) copyLink(source, target string) error {
	text, err := os.Readlink(source)
	if err != nil {
		return err
	}
	destination, err := filepath.EvalSymlinks(source)
	if err != nil { // it dangles now, but the tests may make what it names
		if destination = filepath.Clean(text); !filepath.IsAbs(text) {
			destination = filepath.Join(filepath.Dir(source), text)
		}
	}
	for _, tree := range c.trees {
		if rel, inside := within(tree[0], destination); inside {
			return os.Symlink(filepath.Join(tree[1], rel), target)
		}
	}
	info, err := os.Stat(destination)
	_, holdsRoot := within(destination, c.trees[0][0])
	switch {
	case err != nil || holdsRoot:
		return nil
	case info.IsDir():
		copied := filepath.Join(c.outside, fmt.Sprint(len(c.trees)), filepath.Base(destination))
		c.trees = append(slices.Clip(c.trees), [2]string{destination, copied})
		return errors.Join(os.MkdirAll(filepath.Dir(copied), 0o700), c.copyDir(destination, copied), os.Symlink(copied, target))
	case info.Mode().IsRegular() && info.Mode()&0o111 == 0:
		return copyFile(destination, target)
	}
	return os.Symlink(destination, target) // a program, such as an environment's interpreter, finds its library by its real place
}

// copyFile keeps the file's time, so that what tools have cached of it stays valid.
func copyFile(source, target string) error {
	in, err := os.Open(source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(target, info.ModTime(), info.ModTime()))
}
