"""From a corpus to training batches. Captions and crops are drawn on the processor, motion on the device."""
