package refactor

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/txn"
)

// A MoveFileRequest asks for a file or a folder to have another path. To is that
// whole path, unless it ends in a slash and so names a folder to move into.
type MoveFileRequest struct {
	From, To string
}

// A MoveFilePlan is the plan of [Workspace.MoveFile].
type MoveFilePlan struct {
	*Plan
	From, To string
	// Importers are the other files that change.
	Importers []string
}

// MoveFile plans a move together with every import that leads into the files or
// out of them. It lists the specifiers that it cannot prove, and the configuration
// and scripts that spell the old path.
func (w *Workspace) MoveFile(ctx context.Context, request MoveFileRequest) (*MoveFilePlan, error) {
	return reading(ctx, w, func(v *view) (*MoveFilePlan, error) {
		query, err := v.expandMove(request)
		if err != nil {
			return nil, err
		}
		op := newOperation(v, "move_file", Extracted)
		op.tidies, query.Finder = true, op
		patches, err := op.followMoves(ctx, query)
		if err != nil {
			return nil, err
		}
		if err := op.patch(patches...); err != nil {
			return nil, err
		}
		if err := op.listSpeltPaths(ctx, query.Request.From); err != nil {
			return nil, err
		}
		result := &MoveFilePlan{From: query.Request.From, To: query.Request.To}
		if result.Plan, err = op.conclude(ctx, w, result.From+" → "+result.To); err != nil {
			return nil, err
		}
		for _, file := range result.Files {
			if !slices.ContainsFunc(result.Moves, func(m Move) bool { return m.From == file.Path }) {
				result.Importers = append(result.Importers, file.Path)
			}
		}
		return result, nil
	})
}

// relative returns a path from a request as plans spell it.
func (v *view) relative(name string) (string, error) {
	clean := strings.TrimPrefix(path.Clean(name), strings.TrimSuffix(v.Root(), "/")+"/")
	if err := txn.CheckPath(clean); err != nil || name == "" {
		return "", refuse(StatusInvalidArgs, "%q is not a path inside the repository", name)
	}
	return clean, nil
}

// listedFile returns a file of the repository that a request names.
func (v *view) listedFile(name string) (*provider.File, error) {
	clean, err := v.relative(name)
	if err != nil {
		return nil, err
	}
	file, err := v.Read(clean)
	if err != nil {
		return nil, refuse(StatusSourceUnavailable, "%v", err)
	}
	if !v.Listed(file.Path()) {
		return nil, notOurs(name)
	}
	return file, nil
}

func (v *view) expandMove(request MoveFileRequest) (query provider.MoveFilesQuery, err error) {
	from, err := v.relative(request.From)
	if err != nil {
		return query, err
	}
	if strings.HasSuffix(request.To, "/") && !v.IsDir(from) {
		request.To += path.Base(from)
	}
	to, err := v.relative(request.To)
	switch {
	case err != nil:
		return query, err
	case from == to:
		return query, refuse(StatusNoChange, "%s is there already", from)
	case strings.HasPrefix(to, from+"/"):
		return query, refuse(StatusInvalidArgs, "%s cannot move into itself", from)
	}
	query.Request = provider.Move{From: from, To: to}
	for _, name := range v.Files(func(name string) bool { return name == from || strings.HasPrefix(name, from+"/") }) {
		move := provider.Move{From: name, To: to + name[len(from):]}
		if !v.IsFile(name) {
			continue
		}
		if v.IsDir(move.To) || v.IsFile(move.To) && (v.Listed(move.To) || !strings.EqualFold(name, move.To)) {
			return query, conflicted([]Conflict{{Place: Place{Path: move.To}, Kind: NameCollision, Reason: "this exists, and " + name + " would replace it"}})
		}
		query.Moves = append(query.Moves, move)
	}
	if query.Moves == nil {
		return query, refuse(StatusSourceUnavailable, "the repository has no file or folder %s", from)
	}
	return query, nil
}

// followMoves asks every language, since any may import a file that is not its own.
func (op *operation) followMoves(ctx context.Context, query provider.MoveFilesQuery) ([]*provider.Patch, error) {
	patches := []*provider.Patch{{Moves: query.Moves}}
	for i, p := range op.base.providers {
		ownsMoved := slices.ContainsFunc(query.Moves, func(m provider.Move) bool { return p.Owns(m.From) })
		if !ownsMoved && op.base.Files(p.Owns) == nil {
			continue
		}
		mover, err := ability[provider.FileMover](op.base, language(i), "move files")
		if err != nil && ownsMoved {
			return nil, err
		} else if err != nil {
			continue
		}
		patch, err := mover.MoveFiles(ctx, query)
		if err != nil {
			return nil, err
		}
		patches = append(patches, patch)
	}
	return patches, nil
}

var configuration = regexp.MustCompile(`(?i)(\.(json[c5]?|toml|ya?ml|cfg|ini|in|sh|mk|html|xml|bazel|bzl|nix)|(^|/)(makefile|dockerfile[^/]*|justfile|procfile|build))$`)

// listSpeltPaths lists the places in configuration and scripts that still spell a
// path which is gone, from the root or from their own folder.
func (op *operation) listSpeltPaths(ctx context.Context, gone string) error {
	providers := op.base.providers
	paths, err := op.base.Search(ctx, path.Base(gone), func(name string) bool {
		return (configuration.MatchString(name) || !strings.Contains(path.Base(name), ".")) && !strings.Contains(path.Base(name), "lock") && languageOf(providers, name) == noLanguage
	})
	removed, isDir := op.removedText(), op.base.IsDir(gone)
	for _, name := range paths {
		file, err := op.base.Read(name)
		if err != nil || !configuration.MatchString(name) && !isScript(file) {
			continue
		}
		for _, spelling := range slices.Compact([]string{gone, strings.TrimPrefix(gone, path.Dir(name)+"/")}) {
			for _, hit := range file.Find(spelling) {
				if spellsPath(file.Bytes(), hit, isDir) && !removed.touches(name, hit) {
					op.hazards = append(op.hazards, provider.Hazard{
						Location: provider.Location{Path: name, Span: hit}, Doubt: provider.EmbeddedSource, Reason: "this may name " + gone + " by its old path",
					})
				}
			}
		}
	}
	op.listScriptsLoading(gone)
	return err
}

func isScript(file *provider.File) bool { return bytes.HasPrefix(file.Bytes(), []byte("#!")) }

var relativePath = regexp.MustCompile(`["']\.\.?(/[^"'\n]*)?["']`)

// listScriptsLoading lists where a program with no extension, such as bin/cli, reaches a path that is gone by a relative one.
func (op *operation) listScriptsLoading(gone string) {
	stem := strings.TrimSuffix(gone, path.Ext(gone))
	for _, name := range op.base.Files(func(name string) bool { return !strings.Contains(path.Base(name), ".") }) {
		file, err := op.base.Read(name)
		if err != nil || !isScript(file) || strings.HasPrefix(name, gone+"/") {
			continue
		}
		for _, at := range relativePath.FindAllIndex(file.Bytes(), -1) {
			target := path.Join(path.Dir(name), string(file.Bytes()[at[0]+1:at[1]-1]))
			if strings.TrimSuffix(target, path.Ext(target)) == stem || path.Join(target, "index") == stem || strings.HasPrefix(target, gone+"/") {
				op.hazards = append(op.hazards, provider.Hazard{
					Location: provider.Location{Path: name, Span: provider.Span{Start: at[0] + 1, End: at[1] - 1}},
					Doubt:    provider.EmbeddedSource, Reason: "this may name " + gone + " by its old path",
				})
			}
		}
	}
}

// spellsPath tells a whole path from the end of a longer one, and a folder from a plain word.
func spellsPath(text []byte, hit provider.Span, isDir bool) bool {
	before, after := string(text[max(hit.Start-2, 0):hit.Start]), string(text[hit.End:min(hit.End+1, len(text))])
	isLonger := strings.HasSuffix(before, "-") || strings.HasSuffix(before, ".") || after == "-" ||
		len(before) == 2 && before[1] == '/' && !strings.ContainsAny(before[:1], `."'})> `)
	return !isLonger && (!isDir || after == "/" || before == "./" || slices.Contains(text[hit.Start:hit.End], '/'))
}
