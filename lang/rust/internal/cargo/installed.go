package cargo

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

type lockFile struct{ Package []lockedPackage }

type lockedPackage struct {
	Name, Version, Source string
	// Dependencies are "name", or "name version" where the lock has several.
	Dependencies []string
}

var lockFiles provider.Fact[*lockFile]

// installed returns the folder of a published dependency, in the version that
// Cargo.lock gives, or "" if it has not been downloaded.
func (p *Package) installed(name string) string {
	snapshot, home := p.project.snapshot, p.workspace().Dir
	if path.IsAbs(home) || !snapshot.Listed(path.Join(home, "Cargo.toml")) {
		home = "." // a dependency's own dependencies are locked by the repository
	}
	version := p.lockedVersion(path.Join(home, "Cargo.lock"), name)
	if version == "" {
		return ""
	}
	candidates := []string{path.Join(home, "vendor", name+"-"+version), path.Join(home, "vendor", name)}
	if sources := registrySources(); sources != "" {
		for _, registry := range snapshot.ReadDir(sources) {
			candidates = append(candidates, path.Join(sources, registry, name+"-"+version))
		}
	}
	if i := slices.IndexFunc(candidates, snapshot.IsDir); i >= 0 {
		return candidates[i]
	}
	return ""
}

func (p *Package) lockedVersion(lockPath, name string) string {
	file, err := p.project.snapshot.Read(lockPath)
	if err != nil {
		return ""
	}
	lock, err := lockFiles.Of(file, func() (*lockFile, error) { return decode[lockFile](file) })
	if err != nil {
		return ""
	}
	var versions []string
	for _, locked := range lock.Package {
		if locked.Name == name && strings.HasPrefix(locked.Source, "registry+") {
			versions = append(versions, locked.Version)
		}
	}
	if len(versions) > 1 {
		versions = slices.DeleteFunc(versions, func(version string) bool {
			return !slices.ContainsFunc(lock.Package, func(user lockedPackage) bool {
				return user.Name == p.Name() && slices.Contains(user.Dependencies, name+" "+version)
			})
		})
	}
	if len(versions) != 1 {
		return ""
	}
	return versions[0]
}

func registrySources() string {
	home := os.Getenv("CARGO_HOME")
	if home == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		home = filepath.Join(user, ".cargo")
	}
	return filepath.ToSlash(filepath.Join(home, "registry", "src"))
}
