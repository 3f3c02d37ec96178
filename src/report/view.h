/* The files of view/, which cmake/embed.cmake builds in. */
#ifndef HLD_REPORT_VIEW_H
#define HLD_REPORT_VIEW_H

extern const char text_css[], report_css[], view_js[];

/* Their digests, as a content security policy names them. */
extern const char text_css_digest[], report_css_digest[], view_js_digest[];

#endif
