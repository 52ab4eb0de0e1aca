package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A contribution that was verified. Only the catalog makes one. */
public final class Contract {
  private static final Set<Type> SCALARS =
      Set.of(
          String.class,
          BigDecimal.class,
          boolean.class,
          Boolean.class,
          int.class,
          Integer.class,
          long.class,
          Long.class,
          double.class,
          Double.class);

  final Contribution source;
  final String schemaId;

  Contract(Contribution source) {
    var fields =
        Arrays.stream(source.payloadType().getRecordComponents())
            .map(RecordComponent::getName)
            .toList();
    require(fields.equals(source.fieldOrder()), "the field order is not the payload type's");
    requireClosed(source.payloadType(), new HashSet<>());
    this.source = source;
    schemaId = source.schema().id();
  }

  public String id() {
    return source.id();
  }

  int version() {
    return source.version();
  }

  String destination() {
    return source.destination();
  }

  private static void requireClosed(Type type, Set<Type> seen) {
    if (SCALARS.contains(type) || !seen.add(type)) return;
    if (type instanceof Class<?> named && named.isRecord()) {
      for (var field : named.getRecordComponents()) requireClosed(field.getGenericType(), seen);
    } else if (type instanceof ParameterizedType generic
        && Set.of(List.class, Optional.class).contains(generic.getRawType())) {
      requireClosed(generic.getActualTypeArguments()[0], seen);
    } else {
      require(type instanceof Class<?> named && named.isEnum(), type + " is an open type");
    }
  }
}
