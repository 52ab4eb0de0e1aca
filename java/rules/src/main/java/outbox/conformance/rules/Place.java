package outbox.conformance.rules;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.Source;

/**
 * Bytecode has no line for a declaration. There the line is 0, and the source is searched for
 * {@code word}.
 */
record Place(String type, String classFile, String sourceFile, int line, String word, String text) {
  static Place of(JavaClass type, int line, String word, String text) {
    return new Place(
        type.getName(),
        type.getSource().map(source -> source.getUri().toString()).orElse(null),
        type.getSource().flatMap(Source::getFileName).orElse(null),
        line,
        word,
        text);
  }

  static Place of(JavaClass type) {
    int line =
        type.isAnonymousClass()
            ? type.getConstructors().iterator().next().getSourceCodeLocation().getLineNumber()
            : 0;
    return of(type, line, type.getSimpleName(), nameOf(type));
  }

  static Place of(JavaMember member) {
    JavaClass owner = member.getOwner();
    String word = member.getName().startsWith("<") ? owner.getSimpleName() : member.getName();
    return of(
        owner, member.getSourceCodeLocation().getLineNumber(), word, nameOf(owner) + "." + word);
  }

  /** Leaves out the compiler's numbering, which shifts when code is added. */
  static String nameOf(JavaClass type) {
    return type.isAnonymousClass()
        ? "an anonymous class in " + nameOf(type.getEnclosingClass().orElseThrow())
        : type.getSimpleName();
  }
}
