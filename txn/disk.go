package txn

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// A disk is every operation that a transaction makes on a directory, so that
// tests can fail each in turn. Nothing is durable until it is synced.
type disk interface {
	Lstat(name string) (fs.FileInfo, error)
	Open(name string) (io.ReadCloser, error)
	ReadDir(name string) ([]string, error)
	// Create makes a file that must not exist yet.
	Create(name string, attrs attributes) (syncWriter, error)
	Mkdir(name string, attrs attributes) error
	// Rename replaces the target; Publish fails if there is one.
	Rename(from, to string) error
	Publish(from, to string) error
	Remove(name string) error
	SyncDir(name string) error
}

type syncWriter interface {
	io.WriteCloser
	Sync() error
}

// attributes are what a file keeps when it is replaced. Nil fields leave the
// choice to the system, as for any new file.
type attributes struct {
	Mode  *fs.FileMode `json:"mode,omitempty"`
	Owner *owner       `json:"owner,omitempty"`
}

type owner struct {
	User  int `json:"uid"`
	Group int `json:"gid"`
}

func attributesOf(info fs.FileInfo) attributes {
	mode := info.Mode() & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
	return attributes{Mode: &mode, Owner: ownerOf(info)}
}

func private(mode fs.FileMode) attributes { return attributes{Mode: &mode} }

// An osDisk is a real directory. No operation can leave it.
type osDisk struct{ *os.Root }

func openDisk(dir string) (osDisk, error) {
	root, err := os.OpenRoot(dir)
	return osDisk{root}, err
}

func (d osDisk) Open(name string) (io.ReadCloser, error) { return d.Root.Open(name) }

func (d osDisk) ReadDir(name string) ([]string, error) {
	dir, err := d.Root.Open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(-1)
}

func (d osDisk) Create(name string, attrs attributes) (syncWriter, error) {
	perm := fs.FileMode(0o666)
	if attrs.Mode != nil {
		perm = 0o600
	}
	file, err := d.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil, err
	}
	return &newFile{File: file, attrs: attrs}, nil
}

// A newFile takes its attributes when it is synced, since a write clears some mode bits.
type newFile struct {
	*os.File
	attrs attributes
}

func (f *newFile) Sync() error {
	if err := setAttributes(f.File, f.attrs); err != nil {
		return err
	}
	return f.File.Sync()
}

func setAttributes(file *os.File, attrs attributes) error {
	if o := attrs.Owner; o != nil && file.Chown(o.User, o.Group) != nil {
		// Only a privileged user can give a file away, but any member can keep its group.
		_ = file.Chown(-1, o.Group)
	}
	if attrs.Mode == nil {
		return nil
	}
	return file.Chmod(*attrs.Mode)
}

func (d osDisk) Mkdir(name string, attrs attributes) error {
	if err := d.Root.Mkdir(name, 0o777); err != nil || attrs.Mode == nil || runtime.GOOS == "windows" {
		return err
	}
	dir, err := d.Root.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return setAttributes(dir, attrs)
}

func (d osDisk) Publish(from, to string) error {
	err := d.Link(from, to)
	if err == nil {
		return d.Remove(from)
	}
	if _, missing := d.Lstat(to); errors.Is(missing, fs.ErrNotExist) {
		return d.Rename(from, to) // the file system has no hard links
	}
	return err
}

func (d osDisk) SyncDir(name string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a directory, and journals the changes to one itself
	}
	dir, err := d.Root.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// makeDurableDir makes a private directory in the state directory, which may be new too.
func makeDurableDir(dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return ignore(err, fs.ErrExist)
	}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		if parent, err := openDisk(dir); err == nil {
			_ = parent.SyncDir(".") // most of these are old, and some are not ours to sync
			parent.Close()
		}
	}
	return nil
}

func readFile(d disk, name string) ([]byte, error) {
	file, err := d.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// writeSynced creates a file whose contents are durable, though its name is not yet.
func writeSynced(d disk, name string, attrs attributes, parts ...[]byte) error {
	file, err := d.Create(name, attrs)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if _, err := file.Write(part); err != nil {
			return errors.Join(err, file.Close())
		}
	}
	return errors.Join(file.Sync(), file.Close())
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
