//! Second-model review: providers, the duck loop and the duet loop.
