import com.google.gson.GsonBuilder;
import java.nio.file.*;
import java.util.*;
import org.omg.sysml.interactive.SysMLInteractive;
import org.omg.sysml.lang.sysml.*;
import org.omg.sysml.util.*;

/** Usage: Facts LIBRARY OUTPUT. Writes the named elements of the standard library as JSON, for generate.py. */
public class Facts {
    static final Map<Element, String> paths = new LinkedHashMap<>();

    public static void main(String[] arguments) throws Exception {
        var pilot = SysMLInteractive.createInstance();
        pilot.setVerbose(false);
        pilot.loadLibrary(arguments[0]);
        for (var resource : pilot.getResourceSet().getResources())
            collect((Namespace) resource.getContents().get(0), "");
        var elements = paths.keySet().stream().map(Facts::describe).toList();
        Files.writeString(Path.of(arguments[1]), new GsonBuilder().serializeNulls().create().toJson(elements));
    }

    /** Of two members with one name, only the first can be referred to. */
    static void collect(Namespace owner, String prefix) {
        var seen = new HashSet<String>();
        for (var member : List.copyOf(owner.getOwnedMember())) {
            if (member instanceof Namespace inner && member.getName() != null && seen.add(member.getName())) {
                paths.put(member, prefix + member.getName());
                collect(inner, prefix + member.getName() + "::");
            }
        }
    }

    static Map<String, Object> describe(Element element) {
        var facts = new LinkedHashMap<String, Object>();
        facts.put("path", paths.get(element));
        facts.put("short", element.getShortName());
        facts.put("metaclass", element.eClass().getName());
        facts.put("is_feature", element instanceof Feature);
        facts.put("visibility", element.getOwningMembership().getVisibility().getName());
        facts.put("generals", element instanceof Type type ? generals(type, new LinkedHashSet<>()) : List.of());
        facts.put("redefines", element instanceof Feature feature ? redefined(feature) : List.of());
        facts.put("value", element instanceof Feature feature ? term(FeatureUtil.getValueExpressionFor(feature)) : null);
        var aliases = new ArrayList<List<String>>();
        var imports = new ArrayList<String>();
        for (var membership : ((Namespace) element).getOwnedMembership())
            if (membership.eClass() == SysMLPackage.Literals.MEMBERSHIP && membership.getVisibility() != VisibilityKind.PRIVATE)
                if (membership.getMemberName() != null || membership.getMemberShortName() != null) alias(membership, aliases);
        for (var clause : ((Namespace) element).getOwnedImport()) {
            if (clause.getVisibility() == VisibilityKind.PRIVATE) continue;
            if (clause.isRecursive() || clause.isImportAll())
                throw new IllegalStateException("the table cannot hold an import of " + paths.get(element));
            if (clause instanceof MembershipImport one) alias(one.getImportedMembership(), aliases);
            else imports.add(Objects.requireNonNull(paths.get(((NamespaceImport) clause).getImportedNamespace())));
        }
        facts.put("aliases", aliases);
        facts.put("imports", imports);
        return facts;
    }

    static void alias(Membership membership, List<List<String>> aliases) {
        for (var name : Arrays.asList(membership.getMemberName(), membership.getMemberShortName()))
            if (name != null) aliases.add(List.of(name, paths.get(membership.getMemberElement())));
    }

    /** Written and implicit. A chain, or anything else with no name, gives way to its own generals. */
    static Set<String> generals(Type type, Set<String> found) {
        for (var general : TypeUtil.getSupertypesOf(type)) {
            if (general == null || general == type) continue;
            if (general.eIsProxy()) throw new IllegalStateException("a general of " + paths.get(type) + " is unresolved");
            if (paths.containsKey(general)) found.add(paths.get(general));
            else generals(general, found);
        }
        return found;
    }

    static List<String> redefined(Feature feature) {
        return FeatureUtil.getRedefinedFeaturesWithComputedOf(feature).stream()
            .filter(each -> each != feature).map(paths::get).filter(Objects::nonNull).distinct().toList();
    }

    /** A number, a path, or an operator and its operands. Null stands for anything else. */
    static Object term(Expression expression) {
        if (expression instanceof LiteralInteger number) return number.getValue();
        if (expression instanceof LiteralRational number) return number.getValue();
        if (expression instanceof LiteralString text) return text.getValue();
        if (expression instanceof FeatureReferenceExpression name) return paths.get(name.getReferent());
        if (expression instanceof FeatureChainExpression chain) return paths.get(chain.getTargetFeature());
        if (!(expression instanceof OperatorExpression operation)) return null;
        var parts = new ArrayList<Object>(List.of(operation.getOperator()));
        for (var operand : operation.getArgument()) parts.add(term(operand));
        return parts;
    }
}
