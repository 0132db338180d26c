SECTIONS {
.text.hot : {
*(.text.main)
}
} INSERT BEFORE .text;
