// An example worker: Crypto++ in the `memory` and `key-setup` workloads.
// docs/worker-protocol.md describes the lines that it reads and writes.
//
//   c++ -std=c++17 -O2 worker.cpp -lcryptopp -o cryptopp-worker
//   cipherlab bench --provider cipherlab,cryptopp=./cryptopp-worker --cipher rc6,mars

#include <cryptopp/aes.h>
#include <cryptopp/algparam.h>
#include <cryptopp/blowfish.h>
#include <cryptopp/camellia.h>
#include <cryptopp/cast.h>
#include <cryptopp/chacha.h>
#include <cryptopp/chachapoly.h>
#include <cryptopp/des.h>
#include <cryptopp/gcm.h>
#include <cryptopp/hex.h>
#include <cryptopp/idea.h>
#include <cryptopp/mars.h>
#include <cryptopp/modes.h>
#include <cryptopp/osrng.h>
#include <cryptopp/rc2.h>
#include <cryptopp/rc6.h>
#include <cryptopp/serpent.h>
#include <cryptopp/sha.h>
#include <cryptopp/sm4.h>
#include <cryptopp/twofish.h>
#include <cryptopp/xts.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#if __has_include(<sys/resource.h>)
#include <sys/resource.h>
#endif

namespace {

namespace cpp = CryptoPP;
using Bytes = std::vector<cpp::byte>;
using Request = std::map<std::string, std::string>;
using Keyable = std::unique_ptr<cpp::SimpleKeyingInterface>;

constexpr size_t kTagBytes = 16;

struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string Hex(const cpp::byte* bytes, size_t length) {
  std::string text;
  cpp::StringSource(bytes, length, true, new cpp::HexEncoder(new cpp::StringSink(text)));
  return text;
}

Bytes Unhex(const std::string& text) {
  Bytes bytes;
  cpp::StringSource(text, true, new cpp::HexDecoder(new cpp::VectorSink(bytes)));
  return bytes;
}

std::string Escape(const std::string& text) {
  std::string escaped;
  for (const cpp::byte letter : text) {
    escaped += std::isalnum(letter) ? std::string(1, letter) : "%" + Hex(&letter, 1);
  }
  return escaped;
}

std::string Unescape(std::string text) {
  for (size_t at = text.find('%'); at != std::string::npos; at = text.find('%', at + 1)) {
    text.replace(at, 3, 1, static_cast<char>(Unhex(text.substr(at + 1, 2)).at(0)));
  }
  return text;
}

// The verb is stored under the empty name.
Request Parse(const std::string& line) {
  Request request;
  std::istringstream words(line);
  words >> request[""];
  for (std::string word; words >> word;) {
    const size_t equals = word.find('=');
    request[word.substr(0, equals)] = Unescape(word.substr(equals + 1));
  }
  return request;
}

template <class Mode>
Keyable Directed(bool encrypts) {
  if (encrypts) return std::make_unique<typename Mode::Encryption>();
  return std::make_unique<typename Mode::Decryption>();
}

template <class Cipher>
Keyable InMode(const std::string& mode, bool encrypts) {
  if (mode == "ecb") return Directed<cpp::ECB_Mode<Cipher>>(encrypts);
  if (mode == "cbc") return Directed<cpp::CBC_Mode<Cipher>>(encrypts);
  if (mode == "cfb" || mode == "cfb8") return Directed<cpp::CFB_Mode<Cipher>>(encrypts);
  if (mode == "ofb") return Directed<cpp::OFB_Mode<Cipher>>(encrypts);
  if (mode == "ctr") return Directed<cpp::CTR_Mode<Cipher>>(encrypts);
  if constexpr (Cipher::BLOCKSIZE == 16) {
    if (mode == "xts") return Directed<cpp::XTS_Mode<Cipher>>(encrypts);
    if (mode == "gcm") return Directed<cpp::GCM<Cipher>>(encrypts);
  }
  throw Unsupported("this worker has no " + mode + " mode");
}

Keyable MakeCipher(const Request& request) {
  static const std::map<std::string, Keyable (*)(const std::string&, bool)> kFamilies = {
      {"aes", InMode<cpp::AES>},           {"blowfish", InMode<cpp::Blowfish>},
      {"camellia", InMode<cpp::Camellia>}, {"cast-128", InMode<cpp::CAST128>},
      {"des", InMode<cpp::DES>},           {"3des", InMode<cpp::DES_EDE3>},
      {"idea", InMode<cpp::IDEA>},         {"mars", InMode<cpp::MARS>},
      {"rc2", InMode<cpp::RC2>},           {"rc6", InMode<cpp::RC6>},
      {"serpent", InMode<cpp::Serpent>},   {"sm4", InMode<cpp::SM4>},
      {"twofish", InMode<cpp::Twofish>}};
  const std::string& family = request.at("cipher");
  const std::string& mode = request.at("mode");
  const bool encrypts = request.at("direction") == "encrypt";
  if (mode == "stream") return Directed<cpp::ChaChaTLS>(encrypts);
  if (mode == "poly1305") return Directed<cpp::ChaCha20Poly1305>(encrypts);
  if (family == "3des" && request.at("key-bits") == "128") {
    return InMode<cpp::DES_EDE2>(mode, encrypts);
  }
  if (kFamilies.count(family) == 0) throw Unsupported("has no " + family);
  return kFamilies.at(family)(mode, encrypts);
}

class Case {
 public:
  explicit Case(Request request)
      : request_(std::move(request)),
        keyable_(MakeCipher(request_)),
        stream_(dynamic_cast<cpp::StreamTransformation*>(keyable_.get())),
        aead_(dynamic_cast<cpp::AuthenticatedSymmetricCipher*>(keyable_.get())),
        key_(Unhex(request_["key"])),
        iv_(Unhex(request_["iv"])),
        tag_(Unhex(request_["tags"].substr(0, 2 * kTagBytes))),
        sets_keys_(request_["workload"] == "key-setup"),
        generates_(request_["generate"] == "true"),
        restarts_(request_["mode"] == "xts") {
    if (!sets_keys_ && (request_["workload"] != "memory" || request_["threads"] != "1")) {
      throw Unsupported("this worker runs only key-setup, and memory on one thread");
    }
    if (generates_ && !tag_.empty()) throw Unsupported("a new key has no message to authenticate");
    // Crypto++ takes ChaCha20's block counter, which is always zero here, apart from its nonce.
    if (request_["mode"] == "stream") iv_.erase(iv_.begin(), iv_.begin() + 4);
    parameters_(cpp::Name::IV(), cpp::ConstByteArrayParameter(iv_), false);
    if (request_["mode"] == "cfb8") parameters_(cpp::Name::FeedbackSize(), 1, false);
    if (request_["cipher"] == "rc2") {
      parameters_(cpp::Name::EffectiveKeyLength(), std::stoi(request_["effective-bits"]), false);
    }
    try {
      keyable_->SetKey(key_.data(), key_.size(), parameters_);
    } catch (const cpp::InvalidKeyLength& error) {
      throw Unsupported(error.what());
    }
  }

  std::string Ready() {
    const Bytes input = Load();
    Bytes output(input.size() + kTagBytes);
    Call(input, output);
    cpp::byte digest[cpp::SHA256::DIGESTSIZE];
    const bool has_tag = aead_ != nullptr && tag_.empty();
    cpp::SHA256().CalculateDigest(digest, output.data(), has_tag ? output.size() : input.size());
    return "ready kernel=" + Escape(stream_->AlgorithmName() + " " + stream_->AlgorithmProvider()) +
           " sha256=" + Hex(digest, sizeof digest);
  }

  std::string Sample(long long iterations) {
    const Bytes input = Load();
    Bytes output(input.size() + kTagBytes);
    for (long long i = 0; i < iterations / 8; i++) Iterate(input, output);
    const auto [user_before, system_before] = CpuNanoseconds();
    const auto start = std::chrono::steady_clock::now();
    for (long long i = 0; i < iterations; i++) Iterate(input, output);
    const std::chrono::nanoseconds wall = std::chrono::steady_clock::now() - start;
    const auto [user, system] = CpuNanoseconds();
    std::string line = "sample wall-ns=" + std::to_string(wall.count());
    if (user + system == 0) return line;
    return line + " user-ns=" + std::to_string(user - user_before) +
           " system-ns=" + std::to_string(system - system_before);
  }

 private:
  // Zeros where the system does not tell.
  static std::pair<long long, long long> CpuNanoseconds() {
#ifdef RUSAGE_SELF
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const auto count = [](timeval time) { return (time.tv_sec * 1000000LL + time.tv_usec) * 1000; };
    return {count(usage.ru_utime), count(usage.ru_stime)};
#else
    return {0, 0};
#endif
  }

  // The input filled with zeros to suit the mode, or for key-setup one block of zeros.
  Bytes Load() {
    const size_t block = std::stoul(request_["block-bytes"]);
    if (sets_keys_) return Bytes(block);
    const size_t length = std::stoull(request_["bytes"]);
    const bool is_filled = request_["mode"] == "ecb" || request_["mode"] == "cbc";
    Bytes data(is_filled ? (length + block - 1) / block * block
                         : std::max(length, restarts_ ? block : 0));
    std::ifstream file(request_["input"], std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(data.data()), static_cast<std::streamsize>(length))) {
      throw std::runtime_error("cannot read the input");
    }
    return data;
  }

  void Iterate(const Bytes& input, Bytes& output) {
    static cpp::AutoSeededRandomPool random;
    if (generates_) random.GenerateBlock(key_.data(), key_.size());
    if (sets_keys_) keyable_->SetKey(key_.data(), key_.size(), parameters_);
    Call(input, output);
  }

  // Out of place, which is Crypto++'s faster way and keeps an AEAD's tag valid for the next call.
  void Call(const Bytes& input, Bytes& output) {
    const size_t length = input.size();
    const int iv_length = static_cast<int>(iv_.size());
    if (restarts_) {
      keyable_->Resynchronize(iv_.data(), iv_length);
      // Ciphertext stealing takes the last whole block and what follows it, and no more.
      const size_t tail = length % 16 == 0 ? 0 : 16 + length % 16;
      const size_t head = length - tail;
      stream_->ProcessData(output.data(), input.data(), head);
      if (tail > 0) stream_->ProcessLastBlock(&output[head], tail, &input[head], tail);
    } else if (aead_ == nullptr) {
      stream_->ProcessData(output.data(), input.data(), length);
    } else if (tag_.empty()) {
      aead_->EncryptAndAuthenticate(output.data(), &output[length], kTagBytes, iv_.data(),
                                    iv_length, nullptr, 0, input.data(), length);
    } else if (!aead_->DecryptAndVerify(output.data(), tag_.data(), kTagBytes, iv_.data(),
                                        iv_length, nullptr, 0, input.data(), length)) {
      throw std::runtime_error("the tag is wrong");
    }
  }

  Request request_;
  Keyable keyable_;
  cpp::StreamTransformation* stream_;
  cpp::AuthenticatedSymmetricCipher* aead_;
  Bytes key_, iv_, tag_;
  bool sets_keys_, generates_, restarts_;
  cpp::AlgorithmParameters parameters_;
};

std::string Answer(const std::string& line) {
  static std::map<std::string, std::unique_ptr<Case>> cases;
  try {
    Request request = Parse(line);
    if (request[""] == "run") return cases.at(request["id"])->Sample(stoll(request["iterations"]));
    if (request[""] != "prepare" || request.count("cipher") == 0) {
      throw Unsupported("this worker times symmetric ciphers only");
    }
    return (cases[request["id"]] = std::make_unique<Case>(request))->Ready();
  } catch (const Unsupported& error) {
    return "unsupported reason=" + Escape(error.what());
  } catch (const std::exception& error) {
    return "error reason=" + Escape(error.what());
  }
}

}  // namespace

int main() {
  const int version = cpp::LibraryVersion();
  std::cout << "hello protocol=1 version=" << version / 100 << '.' << version / 10 % 10 << '.'
            << version % 10 << std::endl;
  for (std::string line; std::getline(std::cin, line);) std::cout << Answer(line) << std::endl;
}
