"""Active learning on CIFAR-100 (section 5.2 and appendix B.2)."""
