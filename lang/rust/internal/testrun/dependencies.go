package testrun

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/tenon-refactor/tenon/provider"
)

// borrowDependencies starts a target folder with copies of what the user has built of
// packages from a registry or from git. Those never change, and are not instrumented.
// Cargo judges local packages by their files' times, so none of them is ever borrowed.
func borrowDependencies(ctx context.Context, bench provider.TestEnvironment, dir, target string) error {
	isVendored := func(name string) bool { return path.Base(name) == ".cargo-checksum.json" }
	if len(bench.Snapshot.Files(isVendored)) > 0 {
		return nil
	}
	built := strings.Replace(cmp.Or(bench.Getenv("CARGO_TARGET_DIR"), "target"), bench.Root, bench.Snapshot.Root(), 1)
	if !filepath.IsAbs(built) {
		built = filepath.Join(bench.Snapshot.Root(), dir, built)
	}
	profile := os.DirFS(filepath.Join(built, "debug"))
	for _, name := range artifacts(profile, remotePackages(filepath.Join(bench.Root, dir, "Cargo.lock"))) {
		err := fs.WalkDir(profile, name, func(name string, entry fs.DirEntry, err error) error {
			if err = cmp.Or(err, ctx.Err()); err != nil || entry.IsDir() {
				return err
			}
			return copyWithTime(profile, name, filepath.Join(target, "debug", name))
		})
		if err != nil { // Cargo would take half of a package for all of it
			return os.RemoveAll(target)
		}
	}
	return nil
}

// remotePackages returns the names that only packages with a source have.
func remotePackages(lockFile string) map[string]bool {
	var lock struct {
		Package []struct{ Name, Source string }
	}
	text, _ := os.ReadFile(lockFile) // without it nothing is borrowed
	_ = toml.Unmarshal(text, &lock)
	remote := map[string]bool{}
	for _, p := range lock.Package {
		soFar, seen := remote[p.Name]
		remote[p.Name] = p.Source != "" && (soFar || !seen)
	}
	return remote
}

// artifacts lists what was built of some packages. Each part of a build has a
// fingerprint called PACKAGE-HASH, and its files carry that hash.
func artifacts(profile fs.FS, packages map[string]bool) (names []string) {
	hashes := map[string]bool{}
	for _, folder := range []string{".fingerprint", "build", "deps"} {
		entries, _ := fs.ReadDir(profile, folder) // what is not there will be built
		for _, entry := range entries {
			dash := max(strings.LastIndexByte(entry.Name(), '-'), 0)
			hash := strings.TrimSuffix(entry.Name()[dash:], path.Ext(entry.Name()))
			if folder == ".fingerprint" && packages[entry.Name()[:dash]] {
				hashes[hash] = true
			}
			if hashes[hash] {
				names = append(names, path.Join(folder, entry.Name()))
			}
		}
	}
	return names
}

func copyWithTime(from fs.FS, name, target string) error {
	in, err := from.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o755)); err != nil {
		return err
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(target, info.ModTime(), info.ModTime()))
}
