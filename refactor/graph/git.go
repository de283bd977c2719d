package graph

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// git runs a command that only reads, in a folder.
func git(ctx context.Context, dir, input string, args ...string) (string, error) {
	// A repository's own configuration could name any program as its monitor.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "--no-optional-locks"}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(input), &stderr
	// A git hook's environment points at the hook's own repository.
	cmd.Env = slices.DeleteFunc(append(os.Environ(), "LC_ALL=C", "GIT_NO_LAZY_FETCH=1"), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return string(out), nil
}

// gitLine returns a one-line answer, or "" if git has none.
func gitLine(ctx context.Context, dir string, args ...string) string {
	out, _ := git(ctx, dir, "", args...)
	return strings.TrimSuffix(out, "\n")
}

// A fileChange is one row of git's raw diff. A side with no path does not exist, and
// one with no object is in the working tree.
type fileChange struct {
	oldPath, newPath     string
	oldObject, newObject string
	// unmerged is true for a file with a conflict.
	unmerged bool
}

// rawChanges runs one of git's plumbing diffs, which refresh no index and start no other program.
func rawChanges(ctx context.Context, dir string, command []string) (changes []fileChange, _ error) {
	out, err := git(ctx, dir, "", slices.Concat(command[:1], []string{"--raw", "-z", "--no-abbrev", "--relative", "-M", "--ignore-submodules"}, command[1:], []string{"--"})...)
	for rows := strings.Split(out, "\x00"); len(rows) > 2; rows = rows[2:] {
		fields := strings.Fields(rows[0]) // two modes, two objects and a status
		if len(fields) != 5 {
			return nil, fmt.Errorf("git %s gave a row that is not understood: %q", command[0], rows[0])
		}
		object := func(hash string) string {
			if strings.Trim(hash, "0") == "" {
				return ""
			}
			return hash
		}
		c := fileChange{oldPath: rows[1], newPath: rows[1], oldObject: object(fields[2]), newObject: object(fields[3])}
		switch fields[4][0] {
		case 'A':
			c.oldPath = ""
		case 'D':
			c.newPath = ""
		case 'R':
			c.newPath, rows = rows[2], rows[1:]
		case 'U':
			c.unmerged = true
		}
		changes = append(changes, c)
	}
	return changes, err
}

// readObjects returns the contents of blobs, without those that are missing or too large.
func readObjects(ctx context.Context, dir string, objects []string) (map[string][]byte, error) {
	sizes, err := git(ctx, dir, strings.Join(objects, "\n"), "cat-file", "--batch-check")
	var wanted strings.Builder
	for line := range strings.Lines(sizes) {
		if object, size := objectHeader(line); size >= 0 && size <= provider.MaxFileSize {
			wanted.WriteString(object + "\n")
		}
	}
	if err != nil {
		return nil, err
	}
	out, err := git(ctx, dir, wanted.String(), "cat-file", "--batch")
	contents, stream := map[string][]byte{}, bufio.NewReader(strings.NewReader(out))
	for line, ended := stream.ReadString('\n'); ended == nil; line, ended = stream.ReadString('\n') {
		if object, size := objectHeader(line); size >= 0 {
			contents[object] = make([]byte, size)
			_, _ = io.ReadFull(stream, contents[object]) // git has written it whole
		}
	}
	return contents, err
}

// objectHeader reads "OBJECT blob SIZE". The size of anything else is negative.
func objectHeader(line string) (object string, size int) {
	if _, err := fmt.Sscanf(line, "%s blob %d", &object, &size); err != nil {
		return "", -1
	}
	return object, size
}
