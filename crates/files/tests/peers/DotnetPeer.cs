// In the given folder, turns each NAME.ours into NAME.opened, and plain into each NAME.theirs.
// The weak and obsolete algorithms are the point: they wrote the files that people still hold.

#:property PublishAot=false
#:property UseAppHost=false
#:property NuGetAudit=false
#:property TreatWarningsAsErrors=true
#:property AnalysisLevel=latest-recommended
#:property NoWarn=SYSLIB0041;SYSLIB0060;CA5350;CA5351;CA5373;CA5379

using System.Security.Cryptography;
using System.Text;

const string Password = "correct horse";
byte[] key = Encoding.ASCII.GetBytes("a key of thirty-two characters..");
byte[] iv = Encoding.ASCII.GetBytes("0123456789abcdef");
byte[] salt = Encoding.ASCII.GetBytes("saltsalt");
byte[] padded = Encoding.ASCII.GetBytes(Password.PadRight(32, '0'));

Exchange("aes", Aes.Create(), key, iv);
Exchange("x923", Aes.Create(), key[..16], iv, padding: PaddingMode.ANSIX923);
Exchange("cfb", Aes.Create(), key[..24], iv, CipherMode.CFB);
Derive("rfc2898", TripleDES.Create(), 24, new Rfc2898DeriveBytes(Password, salt));
Derive("derive-aes-128", Aes.Create(), 16, new PasswordDeriveBytes(Password, salt));
Derive("derive-aes-192", Aes.Create(), 24, new PasswordDeriveBytes(Password, salt));
Derive("derive-aes-256", Aes.Create(), 32, new PasswordDeriveBytes(Password, salt));
Derive("derive-des", DES.Create(), 8, new PasswordDeriveBytes(Password, salt));
Derive("derive-rc2", RC2.Create(), 16, new PasswordDeriveBytes(Password, salt));
Exchange("md5-key", TripleDES.Create(), MD5.HashData(Encoding.UTF8.GetBytes(Password)), iv[..8], CipherMode.ECB);
Exchange("padded", Aes.Create(), padded, padded[..16]);

void Derive(string name, SymmetricAlgorithm cipher, int keyLength, DeriveBytes source) =>
    Exchange(name, cipher, source.GetBytes(keyLength), source.GetBytes(cipher.BlockSize / 8));

void Exchange(
    string name,
    SymmetricAlgorithm cipher,
    byte[] key,
    byte[] iv,
    CipherMode mode = CipherMode.CBC,
    PaddingMode padding = PaddingMode.PKCS7)
{
    (cipher.Mode, cipher.Padding, cipher.Key, cipher.IV) = (mode, padding, key, iv);
    Transform(cipher.CreateDecryptor(), $"{name}.ours", $"{name}.opened");
    Transform(cipher.CreateEncryptor(), "plain", $"{name}.theirs");
}

void Transform(ICryptoTransform transform, string from, string to)
{
    byte[] input = File.ReadAllBytes(Path.Combine(args[0], from));
    File.WriteAllBytes(Path.Combine(args[0], to), transform.TransformFinalBlock(input, 0, input.Length));
}
