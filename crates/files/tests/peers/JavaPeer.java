import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.PBEParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** In the given folder, turns each NAME.ours into NAME.opened, and plain into each NAME.theirs. */
public final class JavaPeer {
    private static final byte[] KEY =
            "a key of thirty-two characters..".getBytes(StandardCharsets.US_ASCII);
    private static final String PASSWORD = "correct horse";
    private static final int ITERATIONS = 1000;
    private static final int TAG_BITS = 128;

    private static final List<Recipe> RECIPES = List.of(
            new Recipe("aes", "AES", 16, 0, 0),
            new Recipe("gcm", "AES/GCM/NoPadding", 32, 0, 12),
            new Recipe("cts", "AES/CTS/NoPadding", 24, 0, 16),
            new Recipe("ctr", "AES/CTR/NoPadding", 16, 0, 16),
            new Recipe("desede", "DESede/CFB8/PKCS5Padding", 24, 0, 8),
            new Recipe("blowfish", "Blowfish", 7, 0, 0),
            new Recipe("rc2", "RC2/CBC/ISO10126Padding", 16, 0, 8),
            new Recipe("chacha", "ChaCha20-Poly1305", 32, 0, 12),
            new Recipe("pbe-des", "PBEWithMD5AndDES", 0, 8, 0),
            new Recipe("pbe-aes", "PBEWithHmacSHA512AndAES_256", 0, 16, 16));

    private JavaPeer() {
    }

    /** A file is the salt, the IV and the ciphertext. A recipe with a salt takes the password. */
    private record Recipe(String name, String transformation, int keyLen, int saltLen, int ivLen) {
        Cipher start(int direction, byte[] header) throws GeneralSecurityException {
            Cipher cipher = Cipher.getInstance(transformation);
            byte[] iv = Arrays.copyOfRange(header, saltLen, saltLen + ivLen);
            AlgorithmParameterSpec parameters = null;
            if (transformation.contains("GCM")) {
                parameters = new GCMParameterSpec(TAG_BITS, iv);
            } else if (ivLen > 0) {
                parameters = new IvParameterSpec(iv);
            }
            if (saltLen == 0) {
                String algorithm = transformation.split("[/-]")[0];
                cipher.init(direction, new SecretKeySpec(KEY, 0, keyLen, algorithm), parameters);
            } else {
                var factory = SecretKeyFactory.getInstance(transformation);
                var key = factory.generateSecret(new PBEKeySpec(PASSWORD.toCharArray()));
                byte[] salt = Arrays.copyOf(header, saltLen);
                cipher.init(direction, key, new PBEParameterSpec(salt, ITERATIONS, parameters));
            }
            return cipher;
        }

        byte[] encrypt(byte[] plaintext) throws GeneralSecurityException {
            byte[] header = new byte[saltLen + ivLen];
            new SecureRandom().nextBytes(header);
            byte[] body = start(Cipher.ENCRYPT_MODE, header).doFinal(plaintext);
            return ByteBuffer.allocate(header.length + body.length).put(header).put(body).array();
        }

        byte[] decrypt(byte[] file) throws GeneralSecurityException {
            byte[] body = Arrays.copyOfRange(file, saltLen + ivLen, file.length);
            return start(Cipher.DECRYPT_MODE, file).doFinal(body);
        }
    }

    /** Takes the folder as its argument. */
    public static void main(String[] args) throws GeneralSecurityException, IOException {
        Path folder = Path.of(args[0]);
        byte[] plaintext = Files.readAllBytes(folder.resolve("plain"));
        for (Recipe recipe : RECIPES) {
            byte[] ours = Files.readAllBytes(folder.resolve(recipe.name() + ".ours"));
            Files.write(folder.resolve(recipe.name() + ".opened"), recipe.decrypt(ours));
            Files.write(folder.resolve(recipe.name() + ".theirs"), recipe.encrypt(plaintext));
        }
    }
}
