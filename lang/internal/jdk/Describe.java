import java.io.*;
import java.lang.reflect.*;
import java.net.URI;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import java.util.zip.*;

/** Writes api.zip by reflection: an entry for each package, and there a line for each top-level type. */
class Describe {
    static final Map<String, Map<String, String>> packages = new TreeMap<>();
    static final Set<Class<?>> hiddenSupertypes = new HashSet<>();

    public static void main(String[] args) throws Exception {
        List<Class<?>> types = new ArrayList<>();
        for (Module module : ModuleLayer.boot().modules()) {
            if (!module.getName().startsWith("java.")) continue;
            for (String name : module.getPackages()) {
                if (!module.isExported(name)) continue;
                Path folder = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("modules", module.getName(), name.replace('.', '/'));
                for (Path file : Files.list(folder).toList()) {
                    String base = file.getFileName().toString();
                    if (base.matches("\\w+\\.class")) types.add(Class.forName(module, name + "." + base.replace(".class", "")));
                }
            }
        }
        types.stream().filter(c -> visible(c.getModifiers())).forEach(Describe::noteSupertypes);
        for (Class<?> c : types) {
            if (shown(c)) packages.computeIfAbsent(c.getPackageName(), p -> new TreeMap<>()).put(c.getSimpleName(), type(c));
        }
        try (var zip = new ZipOutputStream(new FileOutputStream("api.zip"))) {
            for (var entry : packages.entrySet()) {
                var item = new ZipEntry(entry.getKey());
                item.setTimeLocal(java.time.LocalDateTime.of(2000, 1, 1, 0, 0));
                zip.putNextEntry(item);
                for (var type : entry.getValue().entrySet()) zip.write((type.getKey() + " " + type.getValue() + "\n").getBytes());
            }
        }
    }

    static boolean visible(int modifiers) { return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers); }

    static boolean shown(Class<?> c) { return visible(c.getModifiers()) || hiddenSupertypes.contains(c); }

    static void noteSupertypes(Class<?> c) {
        Stream.concat(Stream.ofNullable(c.getSuperclass()), Stream.of(c.getInterfaces())).filter(hiddenSupertypes::add).forEach(Describe::noteSupertypes);
        Stream.of(c.getDeclaredClasses()).filter(inner -> visible(inner.getModifiers())).forEach(Describe::noteSupertypes);
    }

    static String type(Class<?> c) {
        String head = modifiers(c.getModifiers() & ~(c.isInterface() ? Modifier.ABSTRACT : 0));
        if (c.isAnnotation()) return head + "@interface " + c.getSimpleName() + "{" + members(c) + "}";
        head += (c.isInterface() ? "interface " : "class ") + c.getSimpleName() + variables(c.getTypeParameters());
        if (c.getSuperclass() != null && c.getSuperclass() != Object.class) head += " extends " + name(c.getGenericSuperclass());
        Type[] interfaces = Stream.of(c.getGenericInterfaces()).filter(t -> !name(t).matches("(jdk|sun)\\..*")).toArray(Type[]::new);
        if (interfaces.length > 0) head += (c.isInterface() ? " extends " : " implements ") + names(interfaces, ",");
        return head + "{" + members(c) + "}";
    }

    static String members(Class<?> c) {
        var members = new TreeSet<String>();
        for (Field f : c.getDeclaredFields()) {
            if (visible(f.getModifiers())) members.add(modifiers(f.getModifiers()) + name(f.getGenericType()) + " " + f.getName() + ";");
        }
        for (Constructor<?> k : c.getDeclaredConstructors()) {
            if (visible(k.getModifiers())) members.add(modifiers(k.getModifiers()) + variables(k.getTypeParameters()) + c.getSimpleName() + parameters(k) + "{}");
        }
        for (Method m : c.getDeclaredMethods()) {
            if (!visible(m.getModifiers()) || m.isSynthetic()) continue;
            members.add((m.isDefault() ? "default " : "") + modifiers(m.getModifiers()) + variables(m.getTypeParameters())
                + name(m.getGenericReturnType()) + " " + m.getName() + parameters(m) + ";");
        }
        for (Class<?> inner : c.getDeclaredClasses()) {
            if (shown(inner)) members.add(type(inner));
        }
        return String.join("", members);
    }

    static String modifiers(int all) {
        int kept = all & (Modifier.PUBLIC | Modifier.PROTECTED | Modifier.STATIC | Modifier.ABSTRACT | Modifier.FINAL);
        return kept == 0 ? "" : Modifier.toString(kept) + " ";
    }

    static String parameters(Executable e) {
        String list = Stream.of(e.getGenericParameterTypes()).map(t -> name(t) + " p").collect(Collectors.joining(","));
        return "(" + (e.isVarArgs() ? list.replaceAll("\\[\\] p$", "... p") : list) + ")";
    }

    static String variables(TypeVariable<?>[] all) {
        return all.length == 0 ? "" : Stream.of(all)
            .map(v -> v.getName() + (v.getBounds()[0] == Object.class && v.getBounds().length == 1 ? "" : " extends " + names(v.getBounds(), "&")))
            .collect(Collectors.joining(",", "<", ">"));
    }

    static String names(Type[] all, String between) { return Stream.of(all).map(Describe::name).collect(Collectors.joining(between)); }

    static String name(Type t) { return t.getTypeName().replace('$', '.'); }
}
