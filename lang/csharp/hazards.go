package csharp

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// hazardsOf returns the signs that something uses a declaration without spelling its name in C#.
func (q query) hazardsOf(d *binder.Decl) (hazards []provider.Hazard) {
	add := func(doubt provider.Doubt, reason string) {
		if reason != "" {
			hazards = append(hazards, hazardAt(d, doubt, "%s", reason))
		}
	}
	owner := q.ownerOf(d)
	switch {
	case d.Kind == provider.Parameter:
		add(provider.Serialized, q.boundByName(d))
	case isTypeDeclaration(d.Node):
		add(provider.ImplicitProtocol, q.typeConvention(d))
	case d.Space == memberSpace && owner != nil:
		add(provider.ImplicitProtocol, q.protocolOf(d, owner))
		add(provider.UnresolvedSuper, q.foreignBaseOf(d, owner))
		add(provider.Serialized, q.serialization(d, owner))
	}
	add(provider.Unproven, q.standsIn(d))
	if d.Space&(memberSpace|topSpace) != 0 && isGenerated(d.Node.File()) {
		add(provider.EmbeddedSource, "its file is generated, and will get the old name again")
	}
	return hazards
}

// standsIn says how a declaration under an #if may take the place of a standard one, whose name it must then keep.
func (q query) standsIn(d *binder.Decl) string {
	if d.Space&(memberSpace|topSpace) == 0 || d.Kind == provider.Alias || conditionsAt(d.Ident) == nil || accessOf(d) == private {
		return ""
	}
	top := d
	for q.ownerOf(top) != nil && top.Space == memberSpace {
		top = q.ownerOf(top)
	}
	isStandIn := conditionsAt(top.Ident) != nil && standard().homes[typeKey(top.Name, arityOf(top))] != ""
	if isExtension(d) {
		receiver := q.typeFrom(parametersOf(d.Node)[0].typ)
		found, gap := q.findMembers(receiver, name{text: d.Name, at: d.Ident})
		isStandIn = isStandIn || !isOurs(receiver.Decl) && (found != nil || gap != nil) || standard().extensionNames[d.Name]
	}
	if isStandIn {
		return "it is under an #if, and may stand in for something that other platforms have built in"
	}
	return ""
}

var generatedMark = regexp.MustCompile(`(?i)<auto-?generated`)

func isGenerated(file *provider.File) bool {
	return generatedMark.Match(file.Bytes()[:min(len(file.Bytes()), 600)])
}

// protocols gives the syntax for which the compiler calls a member by its name.
var protocols = map[string]string{
	"GetEnumerator": "foreach", "GetAsyncEnumerator": "foreach", "MoveNext": "foreach", "MoveNextAsync": "foreach", "Current": "foreach",
	"GetAwaiter": "await", "GetResult": "await", "IsCompleted": "await", "Deconstruct": "deconstruction", "GetPinnableReference": "fixed",
	"DisposeAsync": "await using", "PrintMembers": "a record's ToString", "AppendLiteral": "an interpolated string", "AppendFormatted": "an interpolated string",
}

const queryMethods = "Select SelectMany Where OrderBy OrderByDescending ThenBy ThenByDescending GroupBy Join GroupJoin Cast"

func (q query) protocolOf(d, owner *binder.Decl) string {
	declares := func(member string) bool {
		found, _ := q.findMembers(q.selfType(owner), name{text: member, at: d.Ident})
		return found != nil
	}
	use := ""
	switch isReachable := accessOf(d) != private || d.Name == "PrintMembers"; {
	case has(d, "extern") && !strings.Contains(holderOf(d).Text(), "EntryPoint"), has(d, "partial") && len(q.clashes(d)) == 1:
		return "code outside the repository, or generated code, goes by this name"
	case d.Kind == provider.Method && conventionalMethod.MatchString(d.Name) && declares(conventionalMethod.FindStringSubmatch(d.Name)[1]),
		d.Kind == provider.Field && (declares("ShouldSerialize"+d.Name) || declares(d.Name+"Specified")):
		return "a serialiser pairs a member X with ShouldSerializeX or XSpecified by name"
	case slices.ContainsFunc(attributesOf(holderOf(d)), func(a syntax.Node) bool { return hasWord(generatingAttributes, attributeName(a)) }):
		return "its attribute makes other names from this one"
	case !isReachable:
	case d.Name == "Current" && !declares("MoveNext") && !declares("MoveNextAsync"), strings.HasPrefix(d.Name, "MoveNext") && !declares("Current"),
		d.Name == "GetResult" && !declares("IsCompleted"), d.Name == "IsCompleted" && !declares("GetResult"):
	case d.Name == "Dispose" && (owner.Node.HasToken("ref") || modifiedBy(owner.Node, "ref") || declares("MoveNext")):
		use = "using"
	case d.Name == "Add" && (isExtension(d) || q.isEnumerable(owner)):
		use = "a collection initialiser"
	case hasWord("Length Count Slice", d.Name) && q.hasIndexer(owner) && q.usesIndices():
		use = "an index from the end, a range or a list pattern"
	case hasWord(queryMethods, d.Name) && d.Kind == provider.Method && q.hasQueries():
		use = "a query expression"
	default:
		use = protocols[d.Name]
	}
	if use == "" {
		return ""
	}
	return "the compiler calls " + d.Name + " by name for " + use
}

const generatingAttributes = "ObservableProperty RelayCommand JSInvokable JSExport UnmanagedCallersOnly KernelFunction McpServerTool"

var conventionalMethod = regexp.MustCompile(`^ShouldSerialize(.+)$`)

func (q query) isEnumerable(typ *binder.Decl) bool {
	return slices.ContainsFunc(append(q.descendants(typ), typ), func(d *binder.Decl) bool {
		return slices.ContainsFunc(q.lineage(q.selfType(d)), func(t *binder.Type) bool { return standardName(t) == "IEnumerable" || t.Form != binder.Instance })
	})
}

func (q query) hasIndexer(typ *binder.Decl) bool {
	found, _ := q.unnamedMembers(q.selfType(typ), "indexer_declaration")
	return found != nil || q.membersOf(typ, "Slice", memberSpace) != nil
}

var indexSyntax = regexp.MustCompile(`\[\s*\^|\[[^\[\]\n"]*\.\.[^.]|\b(is|case|not|or|and)\s*\[|\]\s*(=>|when\b)`)

func (q query) usesIndices() bool {
	return slices.ContainsFunc(q.Files(isSource), func(name string) bool {
		file, err := q.Read(name)
		return err != nil || indexSyntax.Match(file.Bytes())
	})
}

var querySyntax = regexp.MustCompile(`\bfrom\s+[^\n;]+\sin\s`)

func (q query) hasQueries() bool {
	paths, _ := q.Search(q.Context(), "from", isSource) // it fails only if the question was cancelled
	return slices.ContainsFunc(paths, func(name string) bool {
		file, err := q.Read(name)
		return err != nil || slices.ContainsFunc(querySyntax.FindAllIndex(file.Bytes(), -1), func(hit []int) bool { return q.Syntax(name).At(hit[0]).Is("from") })
	})
}

// foreignBaseOf says how a supertype that is not described may rely on a member's name.
func (q query) foreignBaseOf(d, owner *binder.Decl) string {
	for _, contract := range q.listedInterfaces(owner) {
		if contract.Form != binder.Instance && mayImplement(d) && !isStatic(d) {
			return owner.Name + " has an interface from outside the repository, which may declare this member"
		}
	}
	for _, base := range q.searchOrder(q.selfType(owner)) {
		isUncalled := d.Kind == provider.Method && len(d.Node.File().Find(d.Name)) == 1
		isFromPackage := base.Form == binder.Unknown || base.Form == binder.Foreign && !strings.HasPrefix(base.Text, "System.")
		if isFromPackage && owner.Kind != provider.Trait && (has(d, "public") || isUncalled) {
			return owner.Name + " has a base class from a package, whose framework may find this member by name"
		}
	}
	if d.Kind == provider.Method && has(d, "public") && hasWord("Invoke InvokeAsync Configure ConfigureServices", d.Name) && slices.ContainsFunc(q.usingsAround(d.Node), (*using).isThirdParty) {
		return "a framework may find this method by name"
	}
	return ""
}

func (q query) typeConvention(d *binder.Decl) string {
	for _, base := range q.searchOrder(q.selfType(d)) {
		if base.Form == binder.Foreign && hasWord("Controller ControllerBase PageModel Hub ViewComponent TagHelper MonoBehaviour ScriptableObject ComponentBase", base.Text) {
			return "its framework makes a route, a tag or a file name from the name of a " + base.Text
		}
	}
	for _, extension := range []string{".razor", ".xaml", ".cshtml", ".resx"} {
		if q.IsFile(path.Join(path.Dir(d.Node.Path()), d.Name+extension)) {
			return d.Name + extension + " belongs to this type by its name"
		}
	}
	if slices.ContainsFunc(attributesOf(d.Node), func(a syntax.Node) bool {
		return hasWord("DataContract XmlRoot XmlType", attributeName(a)) && !fixesName(a)
	}) {
		return "its name is serialised"
	}
	return ""
}

// boundByName says how a framework may fill a parameter by its name.
func (q query) boundByName(d *binder.Decl) string {
	for _, attribute := range slices.Concat(attributesOf(d.Node), attributesOf(d.Scope)) {
		name := attributeName(attribute)
		if name == "JsonConstructor" || strings.HasPrefix(name, "Http") || name == "Route" || hasWord("FromQuery FromRoute FromForm FromHeader", name) && !fixesName(attribute) {
			return "a framework fills this parameter by its name"
		}
	}
	if call := d.Scope.Enclosing("invocation_expression"); isLambda(d.Scope) && d.Scope.Parent().Parent().Parent() == call && hasWord("MapGet MapPost MapPut MapDelete MapPatch", nameOf(call.Field("function"))) {
		return "a framework fills this parameter by its name"
	}
	if constructor := declOf(d.Scope); constructor != nil && (constructor.Space == constructorSpace || isTypeDeclaration(d.Scope)) {
		if owner := q.enclosingType(d.Node).Decl; owner != nil && len(q.constructorsOf(q.selfType(owner))) == 1 && q.serialized()[owner].Exists() {
			return "a serialiser may fill this parameter by its name"
		}
	}
	return ""
}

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
	if accessOf(d) == public && !has(d, "internal") {
		if call := q.serialized()[owner]; call.Exists() {
			return owner.Name + " reaches " + nameOf(call) + " in " + call.Path() + ", which goes by the names of its members"
		}
	}
	return ""
}

// These take a type or a value, and go by the names of its members.
const serializerNames = "Serialize SerializeAsync SerializeObject SerializeToUtf8Bytes SerializeToElement SerializeToNode Deserialize DeserializeAsync " +
	"DeserializeObject PopulateObject FromObject ToObject ToJson FromJson XmlSerializer DataContractSerializer DataContractJsonSerializer JsonSerializable " +
	"ReadFromJsonAsync GetFromJsonAsync PostAsJsonAsync PutAsJsonAsync WriteAsJsonAsync Ok Json Created ActionResult FromBody Bind Configure IOptions DbSet " +
	"Query QueryAsync CreateMap GetProperties GetFields GetMethods GetMembers GetProperty GetField GetMethod Enum"

// serialized returns the types that reach a serialiser or reflection, each with the name of the call.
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
	call := n.Parent()
	isReflection := strings.HasPrefix(word, "Get") && word != "GetFromJsonAsync"
	if arguments := argumentsOf(call); isReflection && len(arguments) > 0 && (isString(arguments[0].value) || isNameofCall(arguments[0].value)) {
		return // it names one member, and that is judged where it stands
	}
	if choices := q.callAtIfInvoked(call); choices != nil && isOurs(choices[0].decl) && !strings.Contains(word, "erialize") {
		return
	}
	var values []syntax.Node
	for _, argument := range argumentsOf(call) {
		values = append(values, argument.value)
	}
	if isReflection {
		values = []syntax.Node{chainLink(n)}
	}
	types := q.nameAt(n).args
	for _, value := range values {
		types = append(types, q.describedBy(value))
	}
	if word == "FromBody" {
		types = append(types, q.typeFrom(ident.Enclosing("parameter").Field("type")))
	}
	for _, typ := range types {
		q.reach(reached, typ, identOf(n))
	}
}

func (q query) callAtIfInvoked(n syntax.Node) []*attempt {
	if !n.Is("invocation_expression") {
		return nil
	}
	return q.callAt(n).choices
}

// describedBy returns the type of a value, or the one that typeof(T) or x.GetType() stands for.
func (q query) describedBy(n syntax.Node) *binder.Type {
	switch function := n.Field("function"); {
	case n.Is("typeof_expression"):
		return q.typeFrom(n.Field("type"))
	case nameOf(function) == "GetType" && function.Is("identifier"):
		return q.enclosingType(n)
	case nameOf(function) == "GetType":
		return q.valueOf(chainLink(function))
	case n.Is("identifier") && len(q.meaningOf(n).decls) == 1 && initializerOf(q.meaningOf(n).decls[0].Node).Is("typeof_expression"):
		return q.describedBy(initializerOf(q.meaningOf(n).decls[0].Node))
	case isLambda(n) || isTargetTyped(n):
		return opaque
	}
	return q.valueOf(n)
}

// reach notes a type, and those of its public data, its bases and its heirs.
func (q query) reach(reached map[*binder.Decl]syntax.Node, typ *binder.Type, call syntax.Node) {
	for _, argument := range typ.Args {
		q.reach(reached, argument, call)
	}
	if typ.Form != binder.Instance || !isOurs(typ.Decl) || reached[typ.Decl].Exists() {
		return
	}
	reached[typ.Decl] = call
	q = q.fork()
	for _, base := range q.basesOf(typ.Decl) {
		if !isInterface(base) {
			q.reach(reached, base, call)
		}
	}
	for _, d := range q.membersOf(typ.Decl, "", memberSpace) {
		if d.Kind == provider.Field && accessOf(d) == public && !isStatic(d) {
			q.reach(reached, q.declaredType(d), call)
		}
	}
}

// These formats can name a type or a member: markup, other languages of the runtime, and settings.
const (
	codeFormats    = ".xaml .axaml .razor .cshtml .vbhtml .aspx .ascx .master .asax .ashx .svc .tt .ttinclude .csx .cake .vb .fs .fsx .ps1 .uxml .rdlc"
	settingFormats = ".csproj .props .targets .config .xml .resx .settings .json .edmx .unity .prefab .asset .tscn"
)

// foreignHazards lists where files of other formats spell the members' name.
func (q query) foreignHazards(members []*binder.Decl) []provider.Hazard {
	i := slices.IndexFunc(members, func(d *binder.Decl) bool { return d.Kind != provider.TypeParameter && d.Space != constructorSpace })
	if i < 0 {
		return nil
	}
	d := members[i]
	hazards := q.EmbeddedHazards(d.Name, strings.Fields(codeFormats)...)
	if d.Kind == provider.Parameter {
		// Only a named argument can mean it.
		return keep(hazards, func(h provider.Hazard) bool {
			file, err := q.Read(h.Path)
			return err != nil || strings.HasPrefix(string(file.Bytes()[h.End:min(h.End+1, len(file.Bytes()))]), ":")
		})
	}
	if short, isAttribute := strings.CutSuffix(d.Name, attributeSuffix); isAttribute && short != "" {
		hazards = append(hazards, q.EmbeddedHazards(short, strings.Fields(codeFormats)...)...)
	}
	return append(hazards, keep(q.EmbeddedHazards(d.Name, strings.Fields(settingFormats)...), func(h provider.Hazard) bool { return q.mayNameInSettings(h, d) })...)
}

var fileNameEnd = regexp.MustCompile(`^[\w.]*\.(cs|csproj|dll|resx|xml|snk)\b|^[\w.]*[\\/]`)

// mayNameInSettings rules out the names of files, and the words of build files that are no names of code.
func (q query) mayNameInSettings(h provider.Hazard, d *binder.Decl) bool {
	file, err := q.Read(h.Path)
	if err != nil {
		return true
	}
	if fileNameEnd.Match(file.Bytes()[h.End:min(h.End+200, len(file.Bytes()))]) {
		return false
	}
	if hasWord(".csproj .props .targets", path.Ext(h.Path)) {
		line := string(file.Bytes()[max(h.Start-200, 0):h.Start])
		tag := line[strings.LastIndexByte(line, '<')+1:]
		return d.Space != memberSpace && (strings.HasPrefix(tag, "Using") || strings.HasPrefix(tag, "StartupObject") || strings.HasPrefix(tag, "RootNamespace"))
	}
	return true
}
