import com.google.gson.Gson;
import java.nio.file.*;
import java.util.*;
import org.eclipse.emf.ecore.*;
import org.eclipse.emf.ecore.resource.Resource;
import org.eclipse.xtext.*;
import org.eclipse.xtext.nodemodel.INode;
import org.eclipse.xtext.nodemodel.util.NodeModelUtils;
import org.eclipse.xtext.resource.IResourceDescription;
import org.eclipse.xtext.resource.XtextResource;
import org.eclipse.xtext.resource.impl.ResourceDescriptionsData;
import org.eclipse.xtext.util.CancelIndicator;
import org.eclipse.xtext.validation.CheckMode;
import org.omg.kerml.xtext.linking.KerMLLazyLinkingResource;
import org.omg.sysml.interactive.SysMLInteractive;
import org.omg.sysml.lang.sysml.*;
import org.omg.sysml.util.*;

/**
 * Usage: Judge LIBRARY REQUEST ANSWER. Asks the OMG pilot about groups of SysML texts, each group on its own.
 * tests/support/pilot.py writes the request and reads the answer, which are JSON. Offsets count UTF-16 units.
 */
public class Judge {
    /** The first `judged` texts of a group are reported on. The others are there to be referred to. */
    static class Group {
        List<String> texts;
        int judged;
    }

    static class Request {
        List<Group> groups;
        boolean validate, resolve;
    }

    final SysMLInteractive pilot = SysMLInteractive.createInstance();
    final ResourceDescriptionsData index;
    final List<IResourceDescription> library = new ArrayList<>();
    final List<XtextResource> files = new ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        var request = new Gson().fromJson(Files.readString(Path.of(arguments[1])), Request.class);
        var judge = new Judge(arguments[0]);
        var answers = new ArrayList<Object>();
        for (var group : request.groups) {
            judge.load(group.texts);
            answers.add(judge.files.stream().limit(group.judged).map(file -> judge.answer(file, request)).toList());
            judge.unload();
        }
        Files.writeString(Path.of(arguments[2]), new Gson().toJson(answers));
    }

    Judge(String folder) {
        pilot.setVerbose(false);
        pilot.loadLibrary(folder);
        index = ResourceDescriptionsData.ResourceSetAdapter.findResourceDescriptionsData(pilot.getResourceSet());
        index.getAllResourceDescriptions().forEach(library::add);
    }

    /** All are indexed before any name is resolved, so that files may import each other in any order. */
    void load(List<String> texts) throws Exception {
        for (var text : texts) {
            var file = (XtextResource) pilot.createResource(files.size() + ".sysml");
            file.reparse(text);
            files.add(file);
        }
        files.forEach(pilot::addResourceToIndex);
    }

    void unload() {
        for (var file : files) index.removeDescription(file.getURI());
        pilot.getResourceSet().getResources().removeAll(files);
        files.clear();
        // A file that hid a package of the library has taken that name out of the index.
        for (var part : library) index.addDescription(part.getURI(), part);
    }

    Map<String, Object> answer(XtextResource file, Request request) {
        // As the pilot's validator begins: add what is implicit, then try again the names that needed it.
        ElementUtil.transformAll(file, false);
        ((KerMLLazyLinkingResource) file).clearUnresolvableURIFragments();
        return Map.of(
            "issues", request.validate ? issues(file) : List.of(),
            "references", request.resolve ? references(file) : List.of(),
            "features", request.resolve ? features(file) : List.of());
    }

    List<?> issues(XtextResource file) {
        var validator = file.getResourceServiceProvider().getResourceValidator();
        return validator.validate(file, CheckMode.ALL, CancelIndicator.NullImpl).stream()
            .map(issue -> Arrays.asList(issue.getSeverity().name(), issue.getLineNumber(), issue.getMessage()))
            .toList();
    }

    List<?> references(XtextResource file) {
        var found = new ArrayList<Object>();
        var counts = new HashMap<Object, Integer>();
        for (var node : file.getParseResult().getRootNode().getAsTreeIterable()) {
            if (!(node.getGrammarElement() instanceof CrossReference written) || node.getLength() == 0) continue;
            var holder = NodeModelUtils.findActualSemanticObjectFor(node);
            var reference = GrammarUtil.getReference(written, holder.eClass());
            var value = holder.eGet(reference);
            if (value instanceof List<?> values) value = values.get(counts.merge(List.of(holder, reference), 1, Integer::sum) - 1);
            found.add(Arrays.asList(node.getOffset(), node.getEndOffset(), role(holder), declaration(meant((Element) value))));
        }
        return found;
    }

    static Element meant(Element target) {
        if (target == null || target.eIsProxy()) return null;
        if (target instanceof Membership imported) return meant(imported.getMemberElement());
        if (owner(target) instanceof TransitionUsage transition && place(target) == null)
            for (var trigger : transition.getTriggerAction())
                if (target.getName() != null && target.getName().equals(trigger.getPayloadParameter().getName()))
                    return trigger.getPayloadParameter();
        return target instanceof ConjugatedPortDefinition port ? port.getOriginalPortDefinition() : target;
    }

    /** What the name is written for. */
    static String role(EObject holder) {
        if (holder instanceof FeatureChaining link) return role(link.getFeatureChained().getOwningRelationship());
        if (holder instanceof Membership membership) {
            var owner = membership.getMembershipOwningNamespace();
            var isAlias = NodeModelUtils.getNode(holder).getGrammarElement() instanceof RuleCall call
                && call.getRule().getName().equals("AliasMember");
            return isAlias ? "Alias" : owner.eClass().getName();
        }
        return holder.eClass().getName();
    }

    List<?> features(XtextResource file) {
        var usages = new ArrayList<Usage>();
        file.getAllContents().forEachRemaining(each -> {
            if (each instanceof Usage usage && place(usage) != null) usages.add(usage);
        });
        return usages.stream().map(usage -> {
            var direct = FeatureUtil.getRedefinedFeaturesWithComputedOf(usage);
            return List.of(declaration(usage), others(usage, direct), others(usage, FeatureUtil.getAllRedefinedFeaturesOf(usage)));
        }).toList();
    }

    List<?> others(Feature feature, Collection<Feature> redefined) {
        return redefined.stream().filter(each -> each != feature && !each.eIsProxy())
            .map(FeatureUtil::getBasicFeatureOf).distinct().map(this::declaration).toList();
    }

    /** The text of an element with that of its membership, which holds words such as `private`, `entry` and `subject`. */
    static INode place(Element element) {
        var node = NodeModelUtils.getNode(element);
        if (node == null || node.getLength() == 0) return null;
        var membership = NodeModelUtils.getNode(element.getOwningMembership());
        return membership == null ? node : membership;
    }

    Map<String, Object> declaration(Element element) {
        if (element == null) return null;
        var facts = new HashMap<String, Object>();
        var names = new ArrayList<String>();
        for (var each = element; each != null && each.eContainer() != null; each = owner(each)) names.add(0, each.getName());
        facts.put("names", names);
        facts.put("metaclass", element.eClass().getName());
        Resource file = element.eResource();
        if (!files.contains(file)) return facts;
        var written = element;
        while (place(written) == null) written = owner(written);
        facts.put("file", files.indexOf(file));
        facts.put("is_written", written == element);
        facts.put("span", List.of(place(written).getOffset(), place(written).getEndOffset()));
        for (var name : List.of(SysMLPackage.Literals.ELEMENT__DECLARED_SHORT_NAME, SysMLPackage.Literals.ELEMENT__DECLARED_NAME))
            for (var node : NodeModelUtils.findNodesForFeature(element, name))
                facts.put("name_span", List.of(node.getOffset(), node.getEndOffset()));
        return facts;
    }

    static Element owner(Element element) {
        var outer = element.eContainer();
        while (outer instanceof Relationship && !(outer instanceof Namespace)) outer = outer.eContainer();
        return (Element) outer;
    }
}
