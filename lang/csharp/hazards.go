package csharp

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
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
		add(provider.Reflection, q.reflection(d, owner))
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
		return xslices.Filter(hazards, func(h provider.Hazard) bool {
			file, err := q.Read(h.Path)
			return err != nil || strings.HasPrefix(string(file.Bytes()[h.End:min(h.End+1, len(file.Bytes()))]), ":")
		})
	}
	if short, isAttribute := strings.CutSuffix(d.Name, attributeSuffix); isAttribute && short != "" {
		hazards = append(hazards, q.EmbeddedHazards(short, strings.Fields(codeFormats)...)...)
	}
	return append(hazards, xslices.Filter(q.EmbeddedHazards(d.Name, strings.Fields(settingFormats)...), func(h provider.Hazard) bool { return q.mayNameInSettings(h, d) })...)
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
