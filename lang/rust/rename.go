package rust

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/provider"
)

// Rename implements [provider.Renamer].
func (a *analysis) Rename(ctx context.Context, query provider.RenameQuery) (*provider.Renaming, error) {
	r := a.resolver(ctx)
	members, err := r.declsOfSymbols(query.Members)
	if err != nil {
		return nil, err
	}
	renaming := &provider.Renaming{Name: strings.TrimPrefix(query.NewName, "r#")}
	for _, member := range members {
		for _, d := range r.beneath(member) {
			if renaming.Invalid = r.whyInvalid(d, query.NewName); renaming.Invalid != "" {
				return renaming, nil
			}
			for _, move := range r.movesOf(d, renaming.Name) {
				if !slices.Contains(renaming.Moves, move) {
					renaming.Moves = append(renaming.Moves, move)
				}
			}
		}
	}
	return renaming, ctx.Err()
}

func (r resolver) whyInvalid(d *decl, text string) string {
	name, isRaw := strings.CutPrefix(text, "r#")
	switch {
	case !isIdentifier(name):
		return fmt.Sprintf("%q is not a Rust identifier", text)
	case slices.Contains([]string{"crate", "self", "Self", "super", "_"}, name):
		return name + " is a keyword, and has no raw form"
	case d.Space&(lifetimes|labels|markers) != 0 && (isRaw || name == "static"):
		return "a lifetime, a label or a metavariable needs a plain name"
	case !isRaw && isKeyword(name, r.packageOf(d.Node).Edition()):
		return name + " is a keyword; r#" + name + " is its raw form"
	case d.Node.Is("mod_item") && strings.ContainsFunc(name, func(c rune) bool { return c > unicode.MaxASCII }) && len(r.movesOf(d, name)) > 0:
		return "a module that is loaded from a file needs an ASCII name"
	}
	return ""
}

func isIdentifier(name string) bool {
	for i, c := range name {
		starts := c == '_' || unicode.In(c, unicode.L, unicode.Nl)
		if !starts && (i == 0 || !unicode.In(c, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)) {
			return false
		}
	}
	return name != ""
}

// isKeyword counts those of 2018 in every edition, since users of the crate may be on it.
func isKeyword(name, edition string) bool {
	const keywords = "abstract as async await become box break const continue do dyn else enum extern false final fn for if impl in " +
		"let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe unsized use " +
		"virtual where while yield"
	return slices.Contains(strings.Fields(keywords), name) || name == "gen" && edition >= "2024"
}

// movesOf returns the moves that keep a module's file, and the folder of its children, named after it.
func (r resolver) movesOf(d *decl, newName string) (moves []provider.Move) {
	if _, hasPath := pathSettings(d.Node); !d.Node.Is("mod_item") || hasPath || isSketched(d.Node) {
		return nil
	}
	folders := r.foldersOf(moduleOf(d.Node))
	parent := folders[0]
	if files := r.firstFile(folders, d.Name+".rs", d.Name+"/mod.rs"); !d.Node.Field("body").Exists() && len(files) > 0 {
		if parent = path.Dir(strings.TrimSuffix(files[0], "/mod.rs")); path.Base(files[0]) != "mod.rs" {
			moves = append(moves, provider.Move{From: files[0], To: path.Join(parent, newName+".rs")})
		}
	}
	folder := path.Join(parent, d.Name) + "/"
	ownsFolder := len(moves) == 0 && !d.Node.Field("body").Exists()
	if !ownsFolder && !slices.ContainsFunc(r.bodiesOf(d.Node), loadsFiles) {
		return moves
	}
	for _, name := range r.Files(func(name string) bool { return strings.HasPrefix(name, folder) }) {
		if r.IsFile(name) {
			moves = append(moves, provider.Move{From: name, To: path.Join(parent, newName, name[len(folder):])})
		}
	}
	return moves
}
