// Writes names.txt and types.txt from the metadata of the installed .NET runtime.
// Run ../testdata/csrun in this folder.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

static class Generate
{
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

    static readonly string[] Common =
    [
        "System", "System.Collections", "System.Collections.Concurrent", "System.Collections.Generic", "System.Collections.Immutable",
        "System.Collections.ObjectModel", "System.Collections.Specialized", "System.Globalization", "System.IO", "System.Linq",
        "System.Reflection", "System.Text", "System.Text.RegularExpressions", "System.Threading", "System.Threading.Tasks",
        "System.Buffers", "System.Dynamic", "System.Linq.Expressions", "System.Net.Http", "System.Text.Json", "System.Xml.Linq",
    ];
    static readonly string[] Rare = ["ParallelEnumerable", "AsyncEnumerable", "TupleExtensions", "Int128", "UInt128", "Half"];
    static readonly string[] Extra = ["Expression`1", "Debug", "Stopwatch", "PropertyChangedEventHandler", "PropertyChangedEventArgs", "ConfiguredTaskAwaitable`1", "ConfiguredValueTaskAwaitable`1", "TaskAwaiter`1", "HttpStatusCode"];
    static readonly Dictionary<string, string> Keywords = new()
    {
        ["Object"] = "object", ["String"] = "string", ["Boolean"] = "bool", ["Int32"] = "int", ["Int64"] = "long",
        ["Char"] = "char", ["Byte"] = "byte", ["Double"] = "double", ["Void"] = "void",
    };
    static ILookup<string, Type> namesakes;

    static void Main()
    {
        var types = Directory.GetFiles(Path.GetDirectoryName(typeof(object).Assembly.Location), "*.dll")
            .Select(Path.GetFileNameWithoutExtension).Where(name => !name.EndsWith(".Native"))
            .SelectMany(name => Assembly.Load(name).GetExportedTypes())
            .Where(t => !t.IsNested && t.Namespace is not (null or "Internal"))
            .DistinctBy(t => t.FullName).OrderBy(t => t.FullName, StringComparer.Ordinal).ToList();
        namesakes = types.ToLookup(t => t.Name);
        File.WriteAllLines("names.txt", types.GroupBy(t => t.Namespace).Select(g =>
            g.Key + " " + string.Join(" ", g.Select(t => t.Name).Concat(g.SelectMany(Extensions).Distinct()))));
        File.WriteAllLines("types.txt", types.Where(IsDescribed).Select(t => t.FullName + " " + Declaration(t)));
    }

    static bool IsDescribed(Type t) => t.IsNested ? IsDescribed(t.DeclaringType) :
        Common.Contains(t.Namespace) && !Rare.Contains(t.Name) || Extra.Contains(t.Name) ||
        t.IsInterface && !t.Namespace.StartsWith("System.Numerics") && !t.Namespace.Contains("Interop");

    static bool IsExtension(MethodBase m) => m.IsDefined(typeof(ExtensionAttribute));

    static IEnumerable<string> Extensions(Type t) =>
        t.GetMethods(Declared).Where(m => m.IsPublic && IsExtension(m)).Select(m => (IsDescribed(t) ? t.Name : "") + "." + m.Name);

    static string Bare(Type t) => t.Name.Split('`')[0];

    static string List(string open, IEnumerable<string> items, string close) => items.Any() ? open + string.Join(",", items) + close : "";

    static string Name(Type t) => Name(t, t.GetGenericArguments());

    static string Name(Type t, Type[] arguments)
    {
        if (t.IsByRef) return Name(t.GetElementType());
        if (t.IsPointer || t.IsFunctionPointer) return "void*";
        if (t.IsArray) return Name(t.GetElementType()) + "[" + new string(',', t.GetArrayRank() - 1) + "]";
        if (t.IsGenericParameter) return t.Name;
        if (t.Namespace == "System" && Keywords.TryGetValue(t.Name, out var keyword)) return keyword;
        int outer = t.DeclaringType?.GetGenericArguments().Length ?? 0;
        string prefix = t.IsNested ? Name(t.DeclaringType, arguments[..outer]) + "." : namesakes[t.Name].Count() > 1 ? t.Namespace + "." : "";
        return prefix + Bare(t) + List("<", arguments.Skip(outer).Select(a => Name(a)), ">");
    }

    static string Variance(Type p) =>
        p.GenericParameterAttributes.HasFlag(GenericParameterAttributes.Covariant) ? "out " :
        p.GenericParameterAttributes.HasFlag(GenericParameterAttributes.Contravariant) ? "in " : "";

    static string Declaration(Type t)
    {
        string name = Bare(t) + List("<", t.GetGenericArguments().Skip(t.DeclaringType?.GetGenericArguments().Length ?? 0).Select(p => Variance(p) + p.Name), ">");
        if (t.IsEnum) return $"enum {name}{{{string.Join(",", Enum.GetNames(t))}}}";
        if (t.BaseType == typeof(MulticastDelegate) && t.GetMethod("Invoke") is { } invoke)
            return $"delegate {Name(invoke.ReturnType)} {name}({Parameters(invoke)});";
        var inherited = t.GetInterfaces().SelectMany(i => i.GetInterfaces()).Where(IsDescribed).Concat(t.BaseType?.GetInterfaces() ?? []);
        var bases = t.GetInterfaces().Where(i => i.IsVisible && IsDescribed(i)).Except(inherited.Intersect(t.BaseType?.GetInterfaces() ?? []));
        if (t.IsClass && t.BaseType is { IsVisible: true } parent && parent != typeof(object)) bases = bases.Prepend(parent);
        var members = t.GetMembers(Declared).Select(Member).Distinct().Order(StringComparer.Ordinal);
        return $"{(t.IsInterface ? "interface" : t.IsValueType ? "struct" : "class")} {name}{List(":", bases.Select(b => Name(b)), "")}{{{string.Concat(members)}}}";
    }

    static bool IsVisible(MethodBase m) => m != null && (m.IsPublic || m.IsFamily || m.IsFamilyOrAssembly);

    static string Modifiers(MethodBase m) => (m.IsPublic ? "" : "protected ") + (m.IsStatic ? "static " : "") +
        (m is MethodInfo i && i.GetBaseDefinition().DeclaringType != i.DeclaringType ? "override " : "");

    static string Member(MemberInfo member) => member switch
    {
        Type { IsNestedPublic: true } t => Declaration(t),
        FieldInfo { IsPublic: true } f => $"{(f.IsLiteral ? "const " : f.IsStatic ? "static " : "")}{Name(f.FieldType)} {f.Name};",
        EventInfo e when IsVisible(e.AddMethod) => $"{Modifiers(e.AddMethod)}event {Name(e.EventHandlerType)} {e.Name};",
        PropertyInfo p when IsVisible(p.GetMethod) => Modifiers(p.GetMethod) + Name(p.PropertyType) +
            (p.GetIndexParameters().Length > 0 ? $" this[{Parameters(p.GetMethod)}]" : " " + p.Name) + "{get;}",
        MethodInfo { IsPublic: true, Name: "op_Implicit" } m => $"static implicit operator {Name(m.ReturnType)}({Parameters(m)});",
        MethodInfo { IsSpecialName: false } m when IsVisible(m) =>
            $"{Modifiers(m)}{Name(m.ReturnType)} {m.Name}{List("<", m.GetGenericArguments().Select(a => a.Name), ">")}({Parameters(m)});",
        ConstructorInfo c when IsVisible(c) && (c.DeclaringType.IsGenericType || c.GetParameters().Any(p => p.ParameterType.IsSubclassOf(typeof(Delegate)))) =>
            $"{Bare(c.DeclaringType)}({Parameters(c)});",
        _ => "",
    };

    // Parameters are all called a: their names are never ours to change.
    static string Parameters(MethodBase m) => string.Join(",", m.GetParameters().Select(p =>
        (p.Position == 0 && IsExtension(m) ? "this " : "") +
        (p.IsDefined(typeof(ParamArrayAttribute)) || p.IsDefined(typeof(ParamCollectionAttribute)) ? "params " : "") +
        (!p.ParameterType.IsByRef ? "" : p.IsOut ? "out " : p.IsIn ? "in " : "ref ") + Name(p.ParameterType) + (p.IsOptional ? " a=0" : " a")));
}
