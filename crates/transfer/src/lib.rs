//! Sending and receiving cipherlab's sealed streams over TCP.
