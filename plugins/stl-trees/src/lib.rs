//! Decision trees and forests over Signal Temporal Logic.
