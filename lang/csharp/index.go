package csharp

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A skim is what a file may declare, judged by its words. It spares the parse of
// files that only use a name, and errs towards too much.
type skim struct {
	// types holds the names of types, headers all words before their bodies.
	types, headers, namespaces map[string]bool
	// blocks holds the names of the namespace declarations.
	blocks []string
	// aliases gives the names of the usings whose target has a word.
	aliases                                    map[string][]string
	extends, hasExtensionBlock, hasGlobalUsing bool
}

var (
	skims        provider.Fact[*skim]
	aliasPattern = regexp.MustCompile(`^\s+@?([\pL\pN_]+)\s*=([^;]*)`)
)

func skimOf(file *provider.File) *skim {
	s, _ := skims.Of(file, func() (*skim, error) {
		s, text := &skim{types: map[string]bool{}, headers: map[string]bool{}, namespaces: map[string]bool{}, aliases: map[string][]string{}}, file.Bytes()
		for _, keyword := range []string{"class", "struct", "interface", "enum", "record", "delegate", "namespace", "global"} {
			for _, hit := range file.Find(keyword) {
				if line := bytes.TrimSpace(text[bytes.LastIndexAny(text[:hit.Start], "\r\n")+1 : hit.Start]); !bytes.HasPrefix(line, []byte("//")) || bytes.Contains(line, []byte("*/")) {
					s.note(keyword, text[hit.End:])
				}
			}
		}
		for _, hit := range file.Find("using") {
			if m := aliasPattern.FindSubmatch(text[hit.End:]); m != nil {
				for _, word := range headerWords(m[2]) {
					s.aliases[word] = append(s.aliases[word], string(m[1]))
				}
			}
		}
		s.hasExtensionBlock = slices.ContainsFunc(file.Find("extension"), func(hit provider.Span) bool { return extensionHeader.Match(text[hit.Start:]) })
		s.extends = s.hasExtensionBlock || slices.ContainsFunc(file.Find("this"), func(hit provider.Span) bool {
			rest := bytes.TrimLeft(text[hit.End:], " \t\r\n")
			return len(rest) > 0 && (isWordByte(rest[0]) || bytes.ContainsAny(rest[:1], "(@/"))
		})
		return s, nil
	})
	return s
}

func (s *skim) note(keyword string, rest []byte) {
	if keyword == "delegate" && bytes.HasPrefix(rest, []byte("*")) {
		return
	}
	words := headerWords(rest)
	if keyword == "namespace" {
		s.blocks = append(s.blocks, strings.Join(words, "."))
	}
	for i, word := range words {
		switch keyword {
		case "global":
			s.hasGlobalUsing = s.hasGlobalUsing || word == "using"
		case "namespace":
			s.namespaces[word] = true
		case "delegate":
			s.types[word] = s.types[word] || isBeforeList(rest[:min(len(rest), longestHeader)], word)
		default:
			s.headers[word], s.types[word] = true, s.types[word] || i == 0
		}
	}
}

// isBeforeList reports whether a word is anywhere followed by parameters, or by a comment.
func isBeforeList(text []byte, word string) bool {
	header, _, _ := bytes.Cut(text, []byte(";"))
	return slices.ContainsFunc(bytes.Split(header, []byte(word))[1:], func(rest []byte) bool {
		rest = bytes.TrimSpace(rest)
		return len(rest) > 0 && bytes.ContainsAny(rest[:1], "(</")
	}) || bytes.ContainsAny(header, `/"`)
}

// mayDeclareIn reports whether the file may declare types directly in a namespace.
func (s *skim) mayDeclareIn(namespace string) bool {
	return namespace == "" || len(s.blocks) > 1 || slices.Contains(s.blocks, namespace)
}

const longestHeader = 8192

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// headerWords returns the words up to the next body or semicolon, without comments and directives.
func headerWords(text []byte) (words []string) {
	text = text[:min(len(text), longestHeader)]
	for depth := 0; len(text) > 0 && (depth > 0 || text[0] != '{') && text[0] != ';'; {
		n := 0
		for n < len(text) && isWordByte(text[n]) {
			n++
		}
		switch {
		case n > 0:
			words, text = append(words, string(text[:n])), text[n:]
		case bytes.HasPrefix(text, []byte("//")), text[0] == '#':
			text = bytes.TrimLeftFunc(text, func(c rune) bool { return c != '\n' && c != '\r' })
		case bytes.HasPrefix(text, []byte("/*")):
			_, text, _ = bytes.Cut(text, []byte("*/"))
		default:
			depth += bytes.Count(text[:1], []byte("(")) - bytes.Count(text[:1], []byte(")"))
			text = text[1:]
		}
	}
	return words
}

// skimming returns the files that hold a word and pass a test.
func (q query) skimming(word string, test func(*skim) bool) []string {
	paths, _ := q.Search(q.Context(), word, isSource) // it fails only if the question was cancelled
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		file, err := q.Read(name)
		return err != nil || !test(skimOf(file))
	})
}

// typesNamed returns the repository's types of a name, in any namespace or type.
func (q query) typesNamed(name string) []*binder.Decl { return q.typesIn("", name) }

// typesIn is typesNamed, but may leave out those of other namespaces than one that is not "".
func (q query) typesIn(namespace, name string) []*binder.Decl {
	return q.named.Get(q.Task, qualify(namespace, name), nil, func() (decls []*binder.Decl) {
		for _, root := range q.SyntaxOfAll(q.skimming(name, func(s *skim) bool { return s.types[name] && s.mayDeclareIn(namespace) })) {
			for _, d := range tableOf(root).types {
				if d.Name == name {
					decls = append(decls, d)
				}
			}
		}
		return decls
	})
}

// extensionsNamed returns the repository's extension methods and the members of extension blocks of a name.
func (q query) extensionsNamed(name string) []*binder.Decl {
	return q.extensions.Get(q.Task, name, nil, func() (decls []*binder.Decl) {
		for _, root := range q.SyntaxOfAll(q.skimming(name, func(s *skim) bool { return s.extends })) {
			for _, class := range tableOf(root).types {
				decls = append(decls, xslices.Filter(declaredIn(class.Node, name, memberSpace), func(d *binder.Decl) bool {
					return isExtension(d) || extensionBlockOf(d).Exists()
				})...)
			}
		}
		return decls
	})
}

func (q query) mayDeclareNamespace(namespace string) []string {
	_, last := splitLast(namespace)
	return q.skimming(last, func(s *skim) bool {
		if len(s.blocks) == 1 {
			return strings.HasPrefix(s.blocks[0]+".", namespace+".")
		}
		return !slices.ContainsFunc(strings.Split(namespace, "."), func(word string) bool { return !s.namespaces[word] })
	})
}

func namespaceDecls(root syntax.Node, namespace string) (decls []*binder.Decl) {
	for n := range root.Walk(func(n syntax.Node) bool { return !isTypeDeclaration(n) }) {
		if isNamespace(n) {
			decls = append(decls, xslices.Filter(declaredIn(n, "", namespaceSpace), func(d *binder.Decl) bool { return fullName(d) == namespace })...)
		}
	}
	return decls
}

// declaresNamespace reports whether the repository declares a namespace, or one within it.
func (q query) declaresNamespace(namespace string) bool {
	return q.namespaces.Get(q.Task, namespace, false, func() bool {
		size := func(name string) int {
			file, _ := q.Read(name) // it was read to be skimmed
			return len(file.Bytes())
		}
		smallestFirst := slices.SortedStableFunc(slices.Values(q.mayDeclareNamespace(namespace)), func(a, b string) int { return size(a) - size(b) })
		return slices.ContainsFunc(smallestFirst, func(name string) bool { return namespaceDecls(q.Syntax(name), namespace) != nil })
	})
}

// nearest keeps the declarations that a file sees, and of those the ones in the nearest projects.
func (q query) nearest(decls []*binder.Decl, from string) (kept []*binder.Decl, distance int) {
	distance = invisible
	for _, d := range decls {
		own := q.distance(q.projectOf(from), q.projectOf(d.Node.Path()))
		if has(d, "file") {
			if own = invisible; d.Node.Path() == from {
				own = sameProject - 1
			}
		}
		if own < distance {
			kept, distance = nil, own
		}
		if own == distance && own != invisible {
			kept = append(kept, d)
		}
	}
	return kept, distance
}

// partsOf returns the declarations of one type: its partial parts, its twins under
// #if, and namesakes that clash with it. The first stands for the type.
func (q query) partsOf(d *binder.Decl) []*binder.Decl {
	if !isOurs(d) {
		return []*binder.Decl{d}
	}
	return q.parts.Get(q.Task, d, []*binder.Decl{d}, func() []*binder.Decl {
		name, home := fullName(d), q.projectOf(d.Node.Path())
		parts := xslices.Filter(q.typesIn(namespaceOf(d.Node), d.Name), func(other *binder.Decl) bool {
			if has(d, "file") || has(other, "file") {
				return other.Node.File() == d.Node.File() && fullName(other) == name
			}
			isShared := has(d, "partial") && has(other, "partial") && (home == nil || q.projectOf(other.Node.Path()) == nil)
			return fullName(other) == name && (q.projectOf(other.Node.Path()) == home || isShared)
		})
		if !slices.Contains(parts, d) {
			parts = append(parts, d)
		}
		return parts
	})
}

// ownerOf returns the type that declares a member, or nil.
func (q query) ownerOf(d *binder.Decl) *binder.Decl {
	if owner := declOf(d.Scope); owner != nil && isTypeDeclaration(d.Scope) {
		return q.partsOf(owner)[0]
	}
	return nil
}

// membersOf returns what all parts of a type declare under a name, or under any for "".
func (q query) membersOf(typ *binder.Decl, name string, space binder.Space) (decls []*binder.Decl) {
	for _, part := range q.partsOf(typ) {
		decls = append(decls, declaredIn(part.Node, name, space)...)
	}
	return decls
}

// spellingsOf returns a type's name, and those of the aliases that may stand for it.
func (q query) spellingsOf(d *binder.Decl) []string {
	names := []string{d.Name}
	q.skimming(d.Name, func(s *skim) bool {
		names = append(names, s.aliases[d.Name]...)
		return false
	})
	for _, p := range q.allProjects() {
		for _, e := range p.usings {
			if alias := e.attributes["Alias"]; alias != "" && strings.Contains(e.attributes["Include"], d.Name) {
				names = append(names, alias)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// heirsOf returns the types that name a type in their base lists.
func (q query) heirsOf(d *binder.Decl) []*binder.Decl {
	return q.heirs.Get(q.Task, d, nil, func() (heirs []*binder.Decl) {
		for _, word := range q.spellingsOf(d) {
			for _, root := range q.SyntaxOfAll(q.skimming(word, func(s *skim) bool { return s.headers[word] })) {
				for _, other := range tableOf(root).types {
					if !strings.Contains(other.Node.ChildOfKind("base_list").Text(), word) {
						continue
					}
					if other = q.partsOf(other)[0]; slices.ContainsFunc(q.basesOf(other), func(base *binder.Type) bool { return base.Decl == d }) {
						heirs = binder.Merge(heirs, []*binder.Decl{other})
					}
				}
			}
		}
		return heirs
	})
}
