package com.example.outbox.contracts;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** A SHA-256 over parts that cannot run into each other. */
final class Digest {
  private final MessageDigest sha256 = sha256();

  Digest(String domain) {
    text(domain);
  }

  static String of(byte[] bytes) {
    return HexFormat.of().formatHex(sha256().digest(bytes));
  }

  Digest number(int value) {
    sha256.update(ByteBuffer.allocate(4).putInt(value).array());
    return this;
  }

  Digest text(String value) {
    byte[] bytes = Utf8.encode(value);
    number(bytes.length);
    sha256.update(bytes);
    return this;
  }

  Digest texts(List<String> values) {
    number(values.size());
    values.forEach(this::text);
    return this;
  }

  Digest hash(String hex) {
    sha256.update(HexFormat.of().parseHex(hex));
    return this;
  }

  String hex() {
    return HexFormat.of().formatHex(sha256.digest());
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException inEveryJdk) {
      throw new IllegalStateException(inEveryJdk);
    }
  }
}
