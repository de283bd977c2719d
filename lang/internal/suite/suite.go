// Package suite is what the languages share in running tests: reading a user's
// command, and placing what coverage tools report. It needs no cgo.
package suite

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/tenon-refactor/tenon/provider"
)

// NotFound is the exit code of a missing program.
const NotFound = 127

var assignment = regexp.MustCompile(`^\w+=`)

// Words splits a command that is one plain call, without its leading variables. It
// returns nil if a shell would make more of it, so that its words say too little.
func Words(command string) []string {
	words, err := shlex.Split(command)
	if err != nil || strings.ContainsAny(command, ";|&<>`$()\n") {
		return nil
	}
	for len(words) > 0 && (assignment.MatchString(words[0]) || words[0] == "env") {
		words = words[1:]
	}
	return words
}

// Shell returns the arguments that run a command with more words at its end.
func Shell(command string, more ...string) []string {
	if len(more) > 0 {
		command += ` "$@"`
	}
	return append([]string{"sh", "-c", command, "sh"}, more...)
}

// Name describes a runner in a folder.
func Name(runner, dir string) string {
	if dir == "." {
		return runner
	}
	return runner + " in " + dir
}

var sampleDir = regexp.MustCompile(`(^|/)(testdata|fixtures?|__fixtures__|vendor|node_modules|third_party)/`)

// IsSample reports whether a path is some test's data or someone else's code, so
// that a test there is not the project's own.
func IsSample(name string) bool { return sampleDir.MatchString(name) }

// Projects returns the folders that hold a manifest of that name.
func Projects(snapshot *provider.Snapshot, manifest string) (dirs []string) {
	for _, name := range snapshot.Files(func(name string) bool { return path.Base(name) == manifest && !IsSample(name) }) {
		if snapshot.IsFile(name) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	return dirs
}

// Text returns a file's contents, or "" if it cannot be read.
func Text(snapshot *provider.Snapshot, name string) string {
	if file, err := snapshot.Read(name); err == nil {
		return string(file.Bytes())
	}
	return ""
}

// Listed returns the repository's file that an absolute path in the copy is, or nil.
func Listed(bench provider.TestEnvironment, absolute string) *provider.File {
	rel, err := filepath.Rel(bench.Root, absolute)
	if err != nil || !bench.Snapshot.Listed(filepath.ToSlash(rel)) {
		return nil
	}
	file, _ := bench.Snapshot.Read(filepath.ToSlash(rel)) // nil if it cannot be read
	return file
}

// Offset places a line and a byte column, both from 1, within the file.
func Offset(file *provider.File, line, column int) int {
	start, end, ok := file.Line(line)
	if !ok {
		return len(file.Bytes())
	}
	return min(start+max(column, 1)-1, end)
}

// Records decodes the files that match a pattern, each a series of JSON values. It
// keeps what comes before a fault, since a process may have been killed mid-line.
func Records[T any](pattern ...string) (records []T) {
	names, _ := filepath.Glob(filepath.Join(pattern...)) // the patterns are ours
	slices.Sort(names)
	for _, name := range names {
		data, _ := os.ReadFile(name) // what cannot be read has no records
		for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
			var record T
			if decoder.Decode(&record) != nil {
				break
			}
			records = append(records, record)
		}
	}
	return records
}
