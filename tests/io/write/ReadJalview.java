import jalview.datamodel.*;
import jalview.io.*;

/** Prints what Jalview's own parser makes of a FASTA file and its annotations. */
public class ReadJalview {
    public static void main(String[] files) throws Exception {
        AlignmentI alignment = new FormatAdapter().readFile(files[0], DataSourceType.FILE, FileFormat.Fasta);
        new AnnotationFile().readAnnotationFile(alignment, files[1], DataSourceType.FILE);
        for (AlignmentAnnotation row : alignment.getAlignmentAnnotation()) {
            SequenceI owner = row.groupRef == null ? row.sequenceRef : row.groupRef.getSequenceAt(0);
            System.out.print("sequence" + (1 + alignment.findIndex(owner)) + " " + row.label);
            for (Annotation cell : row.annotations) {
                String text = cell == null ? "" : (cell.secondaryStructure + cell.displayCharacter).trim();
                System.out.print(" " + (text.isEmpty() ? "-" : text + ":" + cell.value));
            }
            System.out.println();
        }
        System.exit(0);
    }
}
