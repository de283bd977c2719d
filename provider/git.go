package provider

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// listWithGit returns an empty listing where git is missing or has no answer.
func listWithGit(ctx context.Context, root string) *listing {
	list := &listing{}
	if !insideGitRepository(root) {
		return list
	}
	var ignored []string
	var aside sync.WaitGroup
	aside.Go(func() { ignored, _ = lsFiles(ctx, root, "--others", "--ignored", "--directory") })
	rows, complaints := lsFiles(ctx, root, "--cached", "--others", "-t", "--stage")
	var untracked []string
	for _, row := range rows {
		if tag, rest, _ := strings.Cut(row, " "); tag == "?" {
			untracked = append(untracked, rest)
		} else {
			list.addTracked(root, tag, rest)
		}
	}
	list.addUntracked(root, untracked)
	for line := range strings.Lines(complaints) {
		if strings.Contains(line, "could not open directory") {
			list.gaps = append(list.gaps, Gap{Path: ".", Reason: "git: " + strings.TrimSpace(line), Unreadable: true})
		}
	}
	aside.Wait()
	for _, name := range ignored {
		if dir, isDir := strings.CutSuffix(name, "/"); isDir {
			list.skip(dir, reasonIgnored)
		} else {
			list.ignored = append(list.ignored, name)
		}
	}
	return list
}

// lsFiles returns no rows if git fails.
func lsFiles(ctx context.Context, root string, flags ...string) (rows []string, complaints string) {
	// A repository's own configuration could name any program as its monitor.
	git := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "ls-files", "-z", "--exclude-standard"}, flags...)...)
	git.Dir = root
	// A git hook's environment points at the hook's own repository.
	git.Env = slices.DeleteFunc(append(os.Environ(), "LC_ALL=C"), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	var stderr bytes.Buffer
	git.Stderr = &stderr
	out, err := git.Output()
	if err != nil {
		return nil, ""
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), stderr.String()
}

func insideGitRepository(dir string) bool {
	for !exists(filepath.Join(dir, ".git")) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return false
		}
		dir = parent
	}
	return true
}

func exists(absolute string) bool {
	_, err := os.Lstat(absolute)
	return err == nil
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
		default:
			l.addLink(root, name)
		}
	}
}
