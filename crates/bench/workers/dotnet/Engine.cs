using System.Security.Cryptography;

namespace Cipherlab;

/// <summary>A cipher for one request, behind one interface for .NET's two kinds.</summary>
internal abstract class Engine : IDisposable
{
    /// <summary>Room after the data for a tag, or for the rest of a block.</summary>
    public const int Slack = 16;

    protected Engine(Line request) => Encrypts = request.Text("direction") == "encrypt";

    protected bool Encrypts { get; }

    /// <summary>An engine with the request's key. What .NET refuses here counts as unsupported.</summary>
    public static Engine Create(Line request)
    {
        try
        {
            Engine engine = IsAead(request) ? new Aead(request) : new Chained(request);
            engine.Start(request.Bytes("key"));
            return engine;
        }
        catch (Exception cause) when (cause is CryptographicException or ArgumentException)
        {
            throw new NotSupportedException($"{Lacking(request).Message}: {cause.Message}", cause);
        }
    }

    public static bool IsAead(Line request) => request.Text("mode") is "gcm" or "poly1305";

    public static string ClassName(Line request) => (request.Text("cipher"), request.Text("mode")) switch
    {
        ("aes" or "rijndael-128", "gcm") => nameof(AesGcm),
        ("aes" or "rijndael-128", _) => nameof(Aes),
        ("chacha20", "poly1305") => nameof(ChaCha20Poly1305),
        ("des", _) => nameof(DES),
        ("3des", _) => nameof(TripleDES),
        ("rc2", _) when request.Text("effective-bits") == request.Text("key-bits") => nameof(RC2),
        _ => throw Lacking(request),
    };

    public static SymmetricAlgorithm Algorithm(Line request)
    {
        SymmetricAlgorithm algorithm = ClassName(request) switch
        {
            nameof(Aes) => Aes.Create(),
            nameof(DES) => DES.Create(),
            nameof(TripleDES) => TripleDES.Create(),
            _ => RC2.Create(),
        };
        algorithm.KeySize = request.Bytes("key").Length * 8;
        algorithm.Padding = PaddingMode.None;
        algorithm.Mode = request.Text("mode") switch
        {
            "ecb" => CipherMode.ECB,
            "cbc" => CipherMode.CBC,
            "cfb" or "cfb8" => CipherMode.CFB,
            _ => throw Lacking(request),
        };
        algorithm.FeedbackSize = request.Text("mode") == "cfb8" ? 8 : algorithm.BlockSize;
        return algorithm;
    }

    /// <summary>Expands a key, and begins a message with the request's IV.</summary>
    public abstract void Start(byte[] key);

    public abstract byte[] GenerateKey();

    /// <summary>
    /// Processes the next piece, or for an AEAD a whole message, and returns the output's length.
    /// Both buffers have <see cref="Slack"/> to spare.
    /// </summary>
    public abstract int Process(byte[] input, int length, byte[] output);

    public abstract void Dispose();

    private static NotSupportedException Lacking(Line request) => new(
        $"has no {request.Text("cipher")} with a key of {request.Text("key-bits")} bits in {request.Text("mode")} mode");

    /// <summary>A transform that is kept. The one-shot calls expand the key again every time.</summary>
    private sealed class Chained(Line request) : Engine(request)
    {
        private readonly SymmetricAlgorithm algorithm = Algorithm(request);
        private readonly byte[]? iv = request.Text("mode") == "ecb" ? null : request.Bytes("iv");
        private readonly int blockBytes = request.Count("block-bytes");
        private readonly bool isFilled = request.Text("mode") is "ecb" or "cbc";
        private ICryptoTransform? transform;

        public override void Start(byte[] key)
        {
            transform?.Dispose();
            transform = Encrypts ? algorithm.CreateEncryptor(key, iv) : algorithm.CreateDecryptor(key, iv);
        }

        public override byte[] GenerateKey()
        {
            algorithm.GenerateKey();
            return algorithm.Key;
        }

        public override int Process(byte[] input, int length, byte[] output)
        {
            // .NET takes whole blocks even in CFB, where the surplus is then dropped.
            var whole = (length + blockBytes - 1) / blockBytes * blockBytes;
            Array.Clear(input, length, whole - length);
            transform!.TransformBlock(input, 0, whole, output, 0);
            return isFilled ? whole : length;
        }

        public override void Dispose()
        {
            transform?.Dispose();
            algorithm.Dispose();
        }
    }

    private sealed class Aead(Line request) : Engine(request)
    {
        private readonly bool isGcm = ClassName(request) switch
        {
            nameof(AesGcm) => true,
            nameof(ChaCha20Poly1305) => false,
            _ => throw Lacking(request),
        };

        private readonly int keyBytes = request.Bytes("key").Length;
        private readonly byte[] nonce = request.Bytes("iv");
        private readonly byte[] tag = Convert.FromHexString(request.Text("tags").Split(',')[0]);
        private AesGcm? gcm;
        private ChaCha20Poly1305? chacha;

        public override void Start(byte[] key)
        {
            Dispose();
            (gcm, chacha) = isGcm ? (new AesGcm(key, Slack), null) : ((AesGcm?)null, new ChaCha20Poly1305(key));
        }

        public override byte[] GenerateKey() => RandomNumberGenerator.GetBytes(keyBytes);

        public override int Process(byte[] input, int length, byte[] output)
        {
            ReadOnlySpan<byte> from = input.AsSpan(0, length);
            var to = output.AsSpan(0, length);
            if (Encrypts)
            {
                gcm?.Encrypt(nonce, from, to, output.AsSpan(length, Slack));
                chacha?.Encrypt(nonce, from, to, output.AsSpan(length, Slack));
                return length + Slack;
            }
            gcm?.Decrypt(nonce, from, tag, to);
            chacha?.Decrypt(nonce, from, tag, to);
            return length;
        }

        public override void Dispose()
        {
            gcm?.Dispose();
            chacha?.Dispose();
        }
    }
}
