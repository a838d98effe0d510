//! The laws of an algebra, and what a learner over one must manage.
