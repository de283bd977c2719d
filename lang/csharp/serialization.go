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

// fixesName reports whether an attribute gives the name under which something is serialised.
func fixesName(attribute syntax.Node) bool {
	if !serialAttribute.MatchString(attributeName(attribute)) && !strings.HasPrefix(attributeName(attribute), "From") {
		return false
	}
	for item := range argumentListOf(attribute).Children() {
		label, value := strings.ToLower(nameOf(item.Field("name"))), lastOperand(item)
		if (label == "" || strings.HasSuffix(label, "name") || label == "value" || label == "alias") && (isString(value) || hasWord("ProtoMember Key", attributeName(attribute)) && value.Is("integer_literal")) {
			return true
		}
	}
	return false
}

var serialAttribute = regexp.MustCompile(`^(Json|Xml|Yaml|Bson|Proto|MessagePack|Serializ|Data(Member|Contract)$|EnumMember$|Column$|Table$|Key$)`)

// serialization says why a member's name may be in data.
func (q query) serialization(d, owner *binder.Decl) string {
	if d.Kind == provider.Method || d.Kind == provider.Field && isStatic(d) || holderOf(d).Is("event_field_declaration", "event_declaration") {
		return ""
	}
	isMarked := false
	for _, attribute := range attributesOf(holderOf(d)) {
		name := attributeName(attribute)
		if fixesName(attribute) || strings.Contains(name, "Ignore") && !strings.Contains(attribute.Text(), "Condition") || hasWord("NonSerialized NotMapped", name) {
			return ""
		}
		isMarked = isMarked || serialAttribute.MatchString(name)
	}
	for _, part := range q.partsOf(owner) {
		isMarked = isMarked || slices.ContainsFunc(attributesOf(part.Node), func(a syntax.Node) bool {
			if name := attributeName(a); name != "Serializable" {
				return serialAttribute.MatchString(name) && name != "DataContract" && accessOf(d) == public
			}
			return holderOf(d).Is("field_declaration")
		})
	}
	if isMarked {
		return "an attribute marks it for serialisation, and none fixes its name"
	}
	if accessOf(d) != public || has(d, "internal") {
		return ""
	}
	if call := q.serialized()[owner]; call.Exists() {
		return owner.Name + " reaches " + nameOf(call) + " in " + call.Path() + ", which goes by the names of its members"
	}
	return ""
}

// These take a type or a value, and go by the names of its members.
const serializerNames = "Serialize SerializeAsync SerializeObject SerializeToUtf8Bytes SerializeToElement SerializeToNode Deserialize DeserializeAsync " +
	"DeserializeObject PopulateObject FromObject ToObject ToJson FromJson XmlSerializer DataContractSerializer DataContractJsonSerializer JsonSerializable " +
	"ReadFromJsonAsync GetFromJsonAsync PostAsJsonAsync PutAsJsonAsync WriteAsJsonAsync Ok Json Created ActionResult FromBody Bind Configure IOptions DbSet " +
	"Query QueryAsync CreateMap Enum HttpGet HttpPost HttpPut HttpPatch HttpDelete"

// serialized returns the types that reach a serialiser, each with the name of the call.
func (q query) serialized() map[*binder.Decl]syntax.Node {
	return q.serializers.Get(q.Task, struct{}{}, nil, func() map[*binder.Decl]syntax.Node {
		reached := map[*binder.Decl]syntax.Node{}
		for word := range strings.FieldsSeq(serializerNames) {
			for _, root := range q.Holding(word) {
				for site := range q.Sites(root, word) {
					if q := q.fork(); site.IsName && declAt(site.Node) == nil {
						q.noteSerializer(reached, site.Node)
					}
				}
			}
		}
		return reached
	})
}

func (q query) noteSerializer(reached map[*binder.Decl]syntax.Node, ident syntax.Node) {
	n, word := wholeName(ident), nameOf(ident)
	if word == "Enum" {
		if n = n.Parent(); !hasWord("Parse TryParse GetNames GetName IsDefined", nameOf(n)) {
			return
		}
	}
	call, types := n.Parent(), q.nameAt(n).args
	choices := q.callAtIfInvoked(call)
	isOwn := choices != nil && isOurs(choices[0].decl)
	if isOwn && !strings.Contains(word, "erialize") {
		return
	}
	for _, argument := range argumentsOf(call) {
		if !isOwn || takesAnything(choices[0], argument) {
			types = append(types, q.describedBy(argument.value))
		}
	}
	if word == "FromBody" {
		types = append(types, q.typeFrom(ident.Enclosing("parameter").Field("type")))
	}
	if action := ident.Enclosing("attribute_list").Parent(); strings.HasPrefix(word, "Http") && action.Is("method_declaration") {
		types = []*binder.Type{q.typeFrom(action.Field("returns"))}
		for _, p := range parametersOf(action) {
			types = append(types, q.typeFrom(p.typ))
		}
	}
	for _, typ := range types {
		q.reach(reached, typ, identOf(n))
	}
}

// takesAnything reports whether an argument's parameter is of no type that would let code name its members.
func takesAnything(chosen *attempt, a argument) bool {
	i := slices.IndexFunc(chosen.arguments, func(other argument) bool { return other.node == a.node })
	return i < 0 || chosen.patterns[i].Form != binder.Instance || !isOurs(chosen.patterns[i].Decl)
}

// reflectors gives the methods of System.Type that list members, or take a name, by the kind of those.
var reflectors = map[provider.Kind]string{
	provider.Method:  "GetMethods GetMethod GetMembers GetMember InvokeMember",
	provider.Field:   "GetProperties GetProperty GetFields GetField GetEvents GetEvent GetMembers GetMember InvokeMember",
	provider.Variant: "GetFields GetField GetMembers GetMember GetEnumNames GetEnumName",
}

// reflection says where the members of a type are listed, or looked up by a computed name.
func (q query) reflection(d, owner *binder.Decl) string {
	for word := range strings.FieldsSeq(reflectors[d.Kind]) {
		for _, use := range q.reflectionsBy(word) {
			if q.viewAs(use.typ, owner) != nil || use.isOfValue && q.viewAs(q.selfType(owner), use.typ.Decl) != nil {
				return word + " in " + use.at.Path() + " reflects on the members of " + use.typ.Decl.Name
			}
		}
	}
	return ""
}

// A reflected is a type of the repository whose members a call reflects on.
type reflected struct {
	typ *binder.Type
	at  syntax.Node
	// isOfValue is true for x.GetType(), which may be an heir.
	isOfValue bool
}

func (q query) reflectionsBy(word string) []reflected {
	return q.reflections.Get(q.Task, word, nil, func() (found []reflected) {
		for _, root := range q.SyntaxOfAll(q.mayReflectBy(word)) {
			for site := range q.Sites(root, word) {
				q, n := q.fork(), wholeName(site.Node)
				arguments := argumentsOf(n.Parent())
				if !site.IsName || len(arguments) > 0 && (isNameofCall(arguments[0].value) || arguments[0].value.Is("string_literal")) {
					continue // one member by its name is judged where that stands
				}
				if source := q.typeSource(chainLink(n)); source.Exists() && isOurs(q.describedBy(source).Decl) {
					found = append(found, reflected{q.describedBy(source), n, !source.Is("typeof_expression")})
				}
			}
		}
		return found
	})
}

var typeOfSomething = regexp.MustCompile(`typeof\s*\(|GetType\s*\(\s*\)`)

// mayReflectBy returns the files that get hold of a type, and call a method after a dot.
func (q query) mayReflectBy(method string) []string {
	paths, _ := q.Search(q.Context(), method, isSource) // it fails only if the question was cancelled
	return xslices.Filter(paths, func(name string) bool {
		file, err := q.Read(name)
		return err == nil && slices.ContainsFunc(file.Find(method), func(hit provider.Span) bool {
			return bytes.HasSuffix(bytes.TrimSpace(file.Bytes()[:hit.Start]), []byte("."))
		}) && typeOfSomething.Match(file.Bytes())
	})
}

// typeSource returns the typeof(T) or the x.GetType() that an expression gets its value from, or none.
func (q query) typeSource(n syntax.Node) syntax.Node {
	if n = unwrap(n); nameOf(n.Field("function")) == "GetTypeInfo" {
		n = chainLink(n.Field("function"))
	}
	if n.Is("identifier") && len(q.meaningOf(n).decls) == 1 {
		n = initializerOf(q.meaningOf(n).decls[0].Node)
	}
	if n.Is("typeof_expression") || nameOf(n.Field("function")) == "GetType" && argumentsOf(n) == nil {
		return n
	}
	return syntax.Node{}
}

func (q query) callAtIfInvoked(n syntax.Node) []*attempt {
	if !n.Is("invocation_expression") {
		return nil
	}
	return q.callAt(n).choices
}

// describedBy returns the type of a value, or the one that typeof(T) or x.GetType() stands for.
func (q query) describedBy(n syntax.Node) *binder.Type {
	source := q.typeSource(n)
	switch function := source.Field("function"); {
	case source.Is("typeof_expression"):
		return q.typeFrom(source.Field("type"))
	case function.Is("identifier"):
		return q.enclosingType(source)
	case source.Exists():
		return q.valueOf(chainLink(function))
	case isLambda(n) || isTargetTyped(n):
		return opaque
	}
	return q.valueOf(n)
}

// reach notes a value's type, and the heirs that it may be of.
func (q query) reach(reached map[*binder.Decl]syntax.Node, typ *binder.Type, call syntax.Node) {
	if q.reachExactly(reached, typ, call) {
		for _, heir := range q.descendants(typ.Decl) {
			q.reachExactly(reached, q.fork().selfType(heir), call)
		}
	}
}

// reachExactly notes a type, its bases, and the types of its public data. It reports whether the type is new.
func (q query) reachExactly(reached map[*binder.Decl]syntax.Node, typ *binder.Type, call syntax.Node) bool {
	for _, argument := range typ.Args {
		q.reach(reached, argument, call)
	}
	if typ.Form != binder.Instance || !isOurs(typ.Decl) || reached[typ.Decl].Exists() {
		return false
	}
	reached[typ.Decl] = call
	q = q.fork()
	for _, base := range q.basesOf(typ.Decl) {
		if !isInterface(base) {
			q.reachExactly(reached, base, call)
		}
	}
	for _, d := range q.membersOf(typ.Decl, "", memberSpace) {
		if d.Kind == provider.Field && accessOf(d) == public && !has(d, "internal") && !isStatic(d) {
			q.reach(reached, q.declaredType(d), call)
		}
	}
	return true
}
