package answer

import "runtime/debug"

const module = "github.com/tenon-refactor/tenon"

// Release is the version of a build that Go gives none.
const Release = "0.1.0"

// Version returns Tenon's version, whether it is the program or a library in another.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return Release
}
