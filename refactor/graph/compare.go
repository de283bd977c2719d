package graph

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A comparison finds the symbols that differ between two versions of some files.
type comparison struct {
	*view
	result *Changes
	// touched are the nodes of the working tree whose flows are affected.
	touched []nodeID
	objects map[string][]byte
}

func (c *comparison) run(ctx context.Context, command []string, isStaged bool) error {
	changes, err := c.listChanges(ctx, command, isStaged)
	if err != nil {
		return err
	}
	var before, after provider.Change
	for _, change := range changes {
		if change.oldPath != change.newPath && change.newPath != "" {
			before.Deletes = append(before.Deletes, change.newPath)
		}
		if content, known := c.objects[change.oldObject]; known {
			before.Writes = append(before.Writes, provider.NewFile(change.oldPath, content))
		}
		if content, known := c.objects[change.newObject]; known && isStaged {
			after.Writes = append(after.Writes, provider.NewFile(change.newPath, content))
		}
	}
	var sides [2]languages
	for i, change := range []provider.Change{before, after} {
		snapshot, err := c.snapshot.Overlay(change)
		if err != nil {
			return err
		}
		sides[i] = newLanguages(snapshot, c.providers)
	}
	for _, change := range changes {
		c.compare(ctx, change, sides[0], sides[1], isStaged)
	}
	return ctx.Err()
}

// listChanges adds the untracked files to git's list, and drops those that only seem changed.
func (c *comparison) listChanges(ctx context.Context, command []string, isStaged bool) ([]fileChange, error) {
	root := c.snapshot.Root()
	changes, err := rawChanges(ctx, root, command)
	if err == nil && !isStaged {
		var untracked string
		untracked, err = git(ctx, root, "", "ls-files", "-z", "--others", "--exclude-standard")
		for name := range strings.SplitSeq(untracked, "\x00") {
			if i := slices.IndexFunc(changes, func(f fileChange) bool { return f.oldPath == name && f.newPath == "" }); i >= 0 {
				changes[i].newPath = name // it left the index, not the disk
			} else if c.snapshot.Listed(name) {
				changes = append(changes, fileChange{newPath: name})
			}
		}
	}
	if err != nil {
		return nil, err
	}
	var objects []string
	for _, change := range changes {
		objects = append(objects, change.oldObject, change.newObject)
	}
	if c.objects, err = readObjects(ctx, root, slices.DeleteFunc(objects, func(object string) bool { return object == "" })); err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(c.pairRenames(changes), func(f fileChange) bool {
		was, known := c.objects[f.oldObject]
		return known && f.oldPath == f.newPath && !f.unmerged && c.snapshot.IsFile(f.newPath) && slices.Equal(linesOf(was), linesOf(c.newContent(f)))
	})
	slices.SortStableFunc(changes, func(a, b fileChange) int {
		return cmp.Compare(cmp.Or(a.newPath, a.oldPath), cmp.Or(b.newPath, b.oldPath))
	})
	return slices.CompactFunc(changes, func(a, b fileChange) bool { return a.oldPath == b.oldPath && a.newPath == b.newPath }), nil
}

func (c *comparison) newContent(f fileChange) []byte {
	if content, known := c.objects[f.newObject]; known {
		return content
	} else if file, err := c.snapshot.Read(f.newPath); err == nil {
		return file.Bytes()
	}
	return nil
}

// linesOf drops the CR that a checkout may have added.
func linesOf(content []byte) []string {
	return strings.Split(string(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))), "\n")
}

// maxRenamePairs bounds the pairs of a deleted and an untracked file that are compared.
const maxRenamePairs = 10_000

// pairRenames joins a deleted file with an untracked one that has most of its lines, which git does not.
func (c *comparison) pairRenames(changes []fileChange) []fileChange {
	pairs := 0
	for i, gone := range changes {
		if gone.newPath != "" || len(c.objects[gone.oldObject]) == 0 {
			continue
		}
		lines, best, most := map[string]bool{}, -1, 0
		for _, line := range linesOf(c.objects[gone.oldObject]) {
			lines[line] = strings.TrimSpace(line) != ""
		}
		for j, added := range changes {
			if added.oldPath != "" || added.newPath == "" || pairs > maxRenamePairs {
				continue
			}
			pairs++
			now := slices.DeleteFunc(linesOf(c.newContent(added)), func(line string) bool { return strings.TrimSpace(line) == "" })
			shared := len(slices.DeleteFunc(slices.Clone(now), func(line string) bool { return !lines[line] }))
			if shared > most && 3*shared > 2*len(now) && 2*shared >= len(lines) {
				best, most = j, shared
			}
		}
		if best >= 0 {
			changes[i].newPath, changes[i].newObject, changes[best] = changes[best].newPath, changes[best].newObject, fileChange{}
		}
	}
	return slices.DeleteFunc(changes, func(f fileChange) bool { return f == fileChange{} })
}

// A version is a node of one side, with the text that is its own and not a member's.
type version struct {
	node
	text string
}

func (v version) key() string {
	if v.decl == nil {
		return ""
	}
	return v.decl.label + ":" + v.decl.qualified()
}

func (c *comparison) compare(ctx context.Context, f fileChange, before, after languages, isStaged bool) {
	file := ChangedFile{Path: cmp.Or(f.newPath, f.oldPath), Change: Touched}
	switch {
	case f.oldPath == "":
		file.Change = Added
	case f.newPath == "":
		file.Change = Deleted
	case f.oldPath != f.newPath:
		file.Change, file.OldPath = Renamed, f.oldPath
	}
	c.result.Files = append(c.result.Files, file)
	if _, known := c.objects[f.oldObject]; f.unmerged || !known && f.oldPath != "" && c.owns(f.oldPath) {
		c.result.Warnings = append(c.result.Warnings, file.Path+" has a merge conflict, or its old contents cannot be read")
		return
	}
	var current *survey
	if id, known := c.files[f.newPath]; known && !isStaged {
		current = c.nodes[id].survey
	}
	was, now := c.versions(ctx, before, f.oldPath, nil), c.versions(ctx, after, f.newPath, current)
	// Equal text is matched first, so that an overload that is added does not displace another.
	for _, mustEqual := range []bool{true, false} {
		now = slices.DeleteFunc(now, func(v version) bool {
			i := slices.IndexFunc(was, func(old version) bool { return (!mustEqual || old.text == v.text) && old.key() == v.key() })
			if i < 0 {
				return false
			}
			if was = slices.Delete(was, i, i+1); !mustEqual {
				c.report(ctx, v, Touched)
			} else if file.Change == Renamed && v.decl != nil {
				c.report(ctx, v, Renamed)
			}
			return true
		})
	}
	for change, versions := range [][]version{now, was} {
		for _, v := range versions {
			if v.decl != nil || len(v.decls) == 0 {
				c.report(ctx, v, []ChangeType{Added, Deleted}[change])
			}
		}
	}
}

// versions surveys a file, unless s is its survey already, and divides its text among its nodes.
func (c *comparison) versions(ctx context.Context, side languages, path string, s *survey) []version {
	if path == "" || !side.owns(path) {
		return nil
	}
	if s == nil {
		s = side.survey(ctx, path)
	}
	file, err := side.snapshot.Read(path)
	if s.failure != "" {
		c.result.Warnings = append(c.result.Warnings, s.failure)
	}
	if err != nil || s.failure != "" || s.absent {
		return nil
	}
	if problems, _ := side.analysisOf(path).Problems(ctx, provider.Query{Path: path}); len(problems) > 0 {
		c.result.Warnings = append(c.result.Warnings, path+" has a syntax error on one side, so symbols may be missing")
	}
	owners := make([]nodeID, len(file.Bytes()))
	claim := func(start, end int, d *decl) {
		for i := max(start, 0); i < min(end, len(owners)); i++ {
			owners[i] = nodeOf(0, d)
		}
	}
	for i, each := range s.owners[:max(len(s.owners)-1, 0)] {
		claim(each.start, s.owners[i+1].start, each.owner)
	}
	versions, texts := []version{{node: node{survey: s}}}, make([][]byte, len(s.decls)+1)
	for _, d := range s.decls {
		versions = append(versions, version{node: node{survey: s, decl: d}})
		for _, p := range d.parts {
			claim(p.comments, p.extent.Start, d)
		}
	}
	for i, b := range file.Bytes() {
		texts[owners[i]] = append(texts[owners[i]], b)
	}
	for i, text := range texts {
		versions[i].text = meaningful(text)
	}
	return versions
}

// meaningful drops the lines that hold nothing but what separates members.
func meaningful(text []byte) string {
	return strings.Join(slices.DeleteFunc(linesOf(text), func(line string) bool { return strings.Trim(line, " \t,;\uFEFF") == "" }), "\n")
}

func (c *comparison) report(ctx context.Context, v version, change ChangeType) {
	changed := ChangedSymbol{Symbol: v.symbol(), Change: change}
	if change == Deleted {
		for _, user := range c.stillNaming(ctx, v.node) {
			changed.MayStillUse, c.touched = append(changed.MayStillUse, c.nodes[user].id()), append(c.touched, user)
		}
	} else {
		for _, n := range c.withID(v.id()) {
			c.touched = append(c.touched, n)
			for e := range c.edgesTo(n) {
				if !c.nodes[n].isCallable() && v.decl != nil {
					c.touched = append(c.touched, e.from) // data and types are no steps of their own
				}
			}
		}
	}
	c.result.Symbols = append(c.result.Symbols, changed)
}

// stillNaming returns the nodes in which a deleted symbol's name now means nothing in the
// repository. An import of a file that is gone looks like that of a dependency.
func (c *comparison) stillNaming(ctx context.Context, gone node) (users []nodeID) {
	if gone.decl == nil || gone.decl.local {
		return nil
	}
	language := languages{providers: c.providers} // a search is kept as evidence, so it must not hold the analyses
	own := language.indexOf(gone.path)
	paths, _ := c.snapshot.Search(ctx, gone.name(), func(path string) bool { return language.indexOf(path) == own }) // the caller checks the context
	for _, path := range paths {
		references, _ := c.analysisOf(path).References(ctx, provider.Query{Path: path, Name: gone.name()}) // a file that fails has no nodes
		isImported := gone.decl.container == "" && slices.ContainsFunc(references, func(r provider.Reference) bool { return r.Role == provider.Import })
		for _, r := range references {
			user := c.ownerAt(provider.Location{Path: path, Span: r.Span})
			if user != noNode && r.Symbols == nil && (r.Binding == provider.Uncertain || r.Binding == provider.Bound && isImported) {
				users = append(users, user)
			}
		}
	}
	slices.Sort(users)
	return slices.Compact(users)
}
