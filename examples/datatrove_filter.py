"""datatrove_filter.py INPUT OUTPUT: splits a folder of JSON lines into kept and flagged rows."""

import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

from hld.datatrove import MachineTextFilter

if __name__ == "__main__":
    source, target = sys.argv[1:]
    pipeline = [
        JsonlReader(source),
        MachineTextFilter(exclusion_writer=JsonlWriter(f"{target}/flagged")),
        JsonlWriter(f"{target}/kept"),
    ]
    LocalPipelineExecutor(pipeline, tasks=2, logging_dir=f"{target}/logs").run()
